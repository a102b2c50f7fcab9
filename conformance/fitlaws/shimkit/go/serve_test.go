package shimkit

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
)

func expect(t *testing.T, adapter Adapter, requests string, answers ...string) {
	t.Helper()
	var out strings.Builder
	if err := adapter.Serve(strings.NewReader(requests), &out); err != nil {
		t.Fatal(err)
	}
	if want := strings.Join(answers, "\n") + "\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}

func only(handler Handler) Adapter {
	return Adapter{Operations: map[string]Handler{"x": handler}}
}

func TestHelloListsWhatIsSet(t *testing.T) {
	adapter := only(func([]byte) (any, error) { return nil, nil })
	adapter.Name, adapter.Dialect = "mine", []byte("{\n \"named\": false\n}\n")
	adapter.Enforce = func(Node, []Task) ([]string, error) { return nil, nil }
	expect(t, adapter, `{"id":1,"op":"hello","protocol":1}`+"\n"+`{"id":2,"op":"hello","protocol":2}`,
		`{"id":1,"result":{"name":"mine","operations":["enforce","x"],"dialect":{"named":false}}}`,
		`{"id":2,"error":{"type":"adapter","message":"this adapter speaks protocol 1, not 2"}}`)
}

func TestResourcesRoundTrip(t *testing.T) {
	echo := only(Handle(func(r struct{ Of Resources }) (Resources, error) { return r.Of, nil }))
	resources := `{"a":9223372036854775807,"b":[],"c":["A","é"],"d":0.1,"e":0}`
	expect(t, echo, `{"id":1,"op":"x","of":`+resources+`}`, `{"id":1,"result":`+resources+`}`)
}

func TestEnforceGetsEveryField(t *testing.T) {
	none := int64(0)
	wantNode := Node{"n", Resources{"g": Named("A")}, map[string]string{"z": "a"}, "pause",
		Counts{"c": Int(1)}, &none, map[string][]string{"g": {"A"}}}
	wantTask := Task{"t", Counts{"g": Int(1)}, "running", Resources{"g": Named("A")},
		[]Constraint{{"z", "!=", "b"}}, []Part{{"init", Counts{"c": Int(2)}}}}
	adapter := Adapter{Enforce: func(node Node, tasks []Task) ([]string, error) {
		if !reflect.DeepEqual(node, wantNode) || !reflect.DeepEqual(tasks, []Task{wantTask}) {
			t.Errorf("got %+v and %+v", node, tasks)
		}
		return nil, nil
	}}
	expect(t, adapter, `{"id":1,"op":"enforce","node":{"id":"n","resources":{"g":["A"]},"labels":{"z":"a"},`+
		`"availability":"pause","reserved":{"c":1},"max_tasks":0,"unhealthy":{"g":["A"]}},`+
		`"tasks":[{"id":"t","state":"running","reservation":{"g":1},"assignment":{"g":["A"]},`+
		`"constraints":[{"label":"z","op":"!=","value":"b"}],"parts":[{"phase":"init","reservation":{"c":2}}]}]}`,
		`{"id":1,"result":[]}`)
}

func TestHistoryGetsEveryEventAndSendsNoNulls(t *testing.T) {
	want := []Event{
		{Kind: "node", Node: Node{ID: "n"}, NodeID: "n"},
		{Kind: "submit", Task: Task{ID: "t"}, TaskID: "t"},
		{Kind: "resize", TaskID: "t", Reservation: Counts{"c": Int(2)}},
		{Kind: "finish", TaskID: "t"},
		{Kind: "restart"},
		{Kind: "remove", NodeID: "n"},
	}
	adapter := Adapter{History: func(events []Event) ([]Observation, error) {
		if !reflect.DeepEqual(events, want) {
			t.Errorf("got %+v", events)
		}
		running := map[string]Placement{"a": {Node: "n"}, "b": {Node: "n", Assignment: Resources{}}}
		return []Observation{{}, {Running: running}}, nil
	}}
	expect(t, adapter, `{"id":1,"op":"history","events":[{"event":"node","node":{"id":"n"}},`+
		`{"event":"submit","task":{"id":"t"}},{"event":"resize","task":"t","reservation":{"c":2}},`+
		`{"event":"finish","task":"t"},{"event":"restart"},{"event":"remove","node":"n"}]}`,
		`{"id":1,"result":[{"pending":[],"running":{}},`+
			`{"pending":[],"running":{"a":{"node":"n"},"b":{"assignment":{},"node":"n"}}}]}`)
}

func TestErrorsGetTheirTypes(t *testing.T) {
	for want, act := range map[string]func() error{
		`"refused","message":"no"`:         func() error { return Refused(errors.New("no")) },
		`"refused","message":"at x: no"`:   func() error { return fmt.Errorf("at x: %w", Refused(errors.New("no"))) },
		`"crash","message":"two\nlines"`:   func() error { return errors.New("two\nlines") },
		`"adapter","message":"unsettled"`:  func() error { return AdapterErrorf("unsettled") },
		`"adapter","message":"from below"`: func() error { panic(AdapterErrorf("from below")) },
	} {
		answer := `{"id":1,"error":{"type":` + want + `}}`
		adapter := only(func([]byte) (any, error) { return nil, act() })
		expect(t, adapter, strings.Repeat(`{"id":1,"op":"x"}`+"\n", 2), answer, answer)
	}
}

func TestBadRequestsAreAnsweredAndServingGoesOn(t *testing.T) {
	adapter := only(Handle(func(r struct{ N Number }) (Number, error) { return r.N, nil }))
	long := `{"id":4,"op":"x","n":7,"pad":"` + strings.Repeat("p", 3*bufferSize) + `"}`
	expect(t, adapter, "{\n"+`{"id":2,"op":"y"}`+"\r\n\r\n"+`{"id":3,"op":"x","n":true}`+"\n"+long,
		`{"id":null,"error":{"type":"adapter","message":"cannot read the request: unexpected end of JSON input"}}`,
		`{"id":2,"error":{"type":"adapter","message":"unknown operation \"y\""}}`,
		`{"id":3,"error":{"type":"adapter","message":"cannot read the request: true is not a usable number"}}`,
		`{"id":4,"result":7}`)
}

func TestWorkersOverlapAndAnswerInOrder(t *testing.T) {
	second := make(chan struct{})
	adapter := only(Handle(func(r struct{ ID int }) (int, error) {
		if r.ID == 1 {
			<-second
		} else {
			close(second)
		}
		return r.ID, nil
	}))
	adapter.Workers = 2
	expect(t, adapter, `{"id":1,"op":"x"}`+"\n"+`{"id":2,"op":"x"}`, `{"id":1,"result":1}`, `{"id":2,"result":2}`)
}

func TestAnAnswerIsFlushedWhileTheNextIsAwaited(t *testing.T) {
	release := make(chan struct{})
	adapter := only(Handle(func(r struct{ ID int }) (int, error) {
		if r.ID == 2 {
			<-release
		}
		return r.ID, nil
	}))
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	defer requests.Close()
	go adapter.Serve(in, out)
	fmt.Fprint(requests, `{"id":1,"op":"x"}`+"\n"+`{"id":2,"op":"x"}`+"\n")

	lines := bufio.NewScanner(answers)
	if lines.Scan(); lines.Text() != `{"id":1,"result":1}` {
		t.Errorf("while the second request runs, got %s", lines.Text())
	}
	close(release)
	if lines.Scan(); lines.Text() != `{"id":2,"result":2}` {
		t.Errorf("while the input is still open, got %s", lines.Text())
	}
}

func TestServingEndsWhenNobodyListens(t *testing.T) {
	answers, out := io.Pipe()
	answers.Close()
	requests := strings.NewReader(strings.Repeat(`{"id":1,"op":"x"}`+"\n", 1000))
	if err := (Adapter{}).Serve(requests, out); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
