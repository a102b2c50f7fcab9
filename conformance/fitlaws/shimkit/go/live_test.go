package shimkit

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const (
	fewEvents = `{"finish":true,"restart":false,"resize":null,` +
		`"per_operation":{"history":{"finish":false,"restart":null,"node_remove":"unsupported"}}}`
	twoSubmits = `{"id":1,"op":"history","events":[` +
		`{"event":"submit","task":{"id":"a"}},{"event":"submit","task":{"id":"b"}}]}`
)

// least has only the methods that every System needs. It shows its own state, and changes that in place.
type least struct {
	calls  []string
	state  Observation
	submit func() error
}

func (s *least) log(call ...any) error {
	s.calls = append(s.calls, fmt.Sprintf("%v", call))
	return nil
}
func (s *least) OnNode(node Node) error        { return s.log("node", node.ID) }
func (s *least) Observe() (Observation, error) { return s.state, nil }
func (s *least) Restart()                      {}
func (s *least) Close()                        { s.log("close") }
func (s *least) OnSubmit(task Task) error {
	if s.state.Running == nil {
		s.state = Observation{map[string]Placement{"t": {"n", Resources{"g": Named("")}}}, []string{""}}
	}
	s.state.Pending[0], s.state.Running["t"].Assignment["g"].IDs[0] = task.ID, task.ID
	if s.submit != nil {
		return s.submit()
	}
	return s.log("submit", task.ID)
}

type most struct{ least }

func (s *most) OnFinish(task string) error              { return s.log("finish", task) }
func (s *most) OnRestart() error                        { return s.log("restart") }
func (s *most) OnRemove(node string) error              { return s.log("remove", node) }
func (s *most) OnResize(task string, size Counts) error { return s.log("resize", task, size["c"]) }
func (s *most) Close() error                            { s.log("close"); return errors.New("closing") }

func live(system System, dialect string) Adapter {
	return Adapter{Dialect: []byte(dialect), NewSystem: func() (System, error) { return system, nil }}
}

func TestEachEventReachesItsMethod(t *testing.T) {
	system := &most{}
	expect(t, live(system, ""), `{"id":1,"op":"history","events":[{"event":"node","node":{"id":"n"}},`+
		`{"event":"submit","task":{"id":"t"}},{"event":"resize","task":"t","reservation":{"c":2}},`+
		`{"event":"finish","task":"t"},{"event":"restart"},{"event":"remove","node":"n"}]}`,
		`{"id":1,"error":{"type":"crash","message":"closing"}}`)
	want := "[node n][submit t][resize t 2][finish t][restart][remove n][close]"
	if got := strings.Join(system.calls, ""); got != want {
		t.Errorf("got %s", got)
	}
}

func TestObservationsAreCopiedAtEachStep(t *testing.T) {
	step := `{"pending":["%[1]s"],"running":{"t":{"assignment":{"g":["%[1]s"]},"node":"n"}}}`
	expect(t, live(&least{}, fewEvents), twoSubmits,
		`{"id":1,"result":[`+fmt.Sprintf(step, "a")+","+fmt.Sprintf(step, "b")+`]}`)
}

type strict struct{ least }

func (s *strict) Oversized() ([]string, map[string]Counts) {
	if s.state.Pending[0] == "a" {
		return []string{"a"}, nil
	}
	return nil, map[string]Counts{"b": {}}
}

func TestRejectedAndClampedTasksAreReported(t *testing.T) {
	step := `"pending":["%[1]s"],%[2]s"running":{"t":{"assignment":{"g":["%[1]s"]},"node":"n"}}}`
	expect(t, live(&strict{}, fewEvents), twoSubmits, `{"id":1,"result":[{`+
		fmt.Sprintf(step, "a", `"rejected":["a"],`)+`,{"clamped":{"b":{}},`+fmt.Sprintf(step, "b", "")+`]}`)
}

func TestMissingMethodsAreNamedTogether(t *testing.T) {
	expect(t, live(&least{}, `{"finish":false,"resize":"forced"}`), twoSubmits,
		`{"id":1,"error":{"type":"adapter","message":"the *shimkit.least from NewSystem lacks methods:`+
			`\n  add OnRemove(node string) error, or declare \"node_remove\": \"unsupported\" in the dialect`+
			`\n  add OnResize(task string, reservation shimkit.Counts) error, or declare \"resize\": \"unsupported\" in the dialect`+
			`\n  add OnRestart() error, or declare \"restart\": false in the dialect; is Restart meant to be it?"}}`)
}

func TestTheFirstFailureIsReportedAndTheSystemClosed(t *testing.T) {
	for want, submit := range map[string]func() error{
		`"refused","message":"no"`: func() error { return Refused(errors.New("no")) },
		`live_test.go:`:            func() error { panic("no") },
	} {
		system := &most{least{submit: submit}}
		answer := string(live(system, "").responder()(readRequest([]byte(twoSubmits))))
		if !strings.Contains(answer, want) || fmt.Sprint(system.calls) != "[[close]]" {
			t.Errorf("got %s after %v", answer, system.calls)
		}
	}
}
