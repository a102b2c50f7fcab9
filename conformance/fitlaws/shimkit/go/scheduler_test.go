package shimkit

import (
	"fmt"
	"strings"
	"testing"
)

// echoing shows what it was last told as the one task that waits.
type echoing struct{ told string }

func (s *echoing) tell(values ...any) error { s.told = fmt.Sprintf("%v", values); return nil }

func (s *echoing) OnNode(node NodeSpec) error { return s.tell(node.ID, node.DeviceMemory) }
func (s *echoing) OnSubmit(task TaskSpec) error {
	return s.tell(task.ID, task.Queue, task.Priority, task.DeviceMemory)
}
func (s *echoing) OnQuotas(queues []Queue) error { return s.tell(queues) }
func (s *echoing) OnGang(gang Gang) error        { return s.tell(gang.ID, gang.Min, gang.Tasks[0].Queue) }
func (s *echoing) OnTimeout() error              { return s.tell("timeout") }
func (s *echoing) Observe() (Observation, error) { return Observation{Pending: []string{s.told}}, nil }
func (s *echoing) Preempted() []string           { return []string{"v"} }

func TestASchedulerIsToldEveryField(t *testing.T) {
	adapter := Adapter{Dialect: []byte(fewEvents), NewScheduler: func() (Scheduler, error) { return &echoing{}, nil }}
	for event, told := range map[string]string{
		`"node","node":{"id":"n","device_memory":{"g":8}}`:                                "[n map[g:8]]",
		`"submit","task":{"id":"t","queue":"q","priority":2,"device_memory":{"g":1}}`:     "[t q 2 map[g:1]]",
		`"quotas","queues":[{"id":"q","parent":"p","guarantee":{"c":1},"limit":{"c":0}}]`: "[[{q p map[c:1] map[c:0]}]]",
		`"gang","gang":{"id":"g","min":1,"tasks":[{"id":"t","queue":"q"}]}`:               "[g 1 q]",
		`"timeout"`: "[timeout]",
	} {
		expect(t, adapter, `{"id":1,"op":"history","events":[{"event":`+event+`}]}`,
			`{"id":1,"result":[{"pending":["`+told+`"],"preempted":["v"],"running":{}}]}`)
	}
}

func TestASystemCannotLoseAPriorityUnnoticed(t *testing.T) {
	err := onSubmit(&least{}, Step{TaskSpec: TaskSpec{Priority: 1}})
	if err == nil || !strings.Contains(err.Error(), "use NewScheduler") {
		t.Errorf("got %v", err)
	}
}

func TestRestlessCountsEachTaskApart(t *testing.T) {
	nineEach := strings.Fields(strings.Repeat("a b ", 9))
	if Restless(nineEach) || !Restless(append(nineEach, "b")) {
		t.Error("the tenth preemption of one task is the first that is restless")
	}
}

func (s *echoing) OnCancel(task string) error                { return s.tell("cancel", task) }
func (s *echoing) OnFail(task string) error                  { return s.tell("fail", task) }
func (s *echoing) OnMisreport(task string) error             { return s.tell("misreport", task) }
func (s *echoing) OnDisturb(how string) error                { return s.tell(how) }
func (s *echoing) OnRecover() error                          { return s.tell("recover") }
func (s *echoing) OnPinned(task TaskSpec, node string) error { return s.tell("pinned", task.ID, node) }
func (s *echoing) OnBound(task TaskSpec, node string) error  { return s.tell(s.told, task.ID, node) }

func TestASchedulerIsToldEveryDisturbance(t *testing.T) {
	adapter := Adapter{Dialect: []byte(fewEvents), NewScheduler: func() (Scheduler, error) { return &echoing{}, nil }}
	for event, told := range map[string]string{
		`"cancel","task":"t"`:                   "[cancel t]",
		`"fail","task":"t"`:                     "[fail t]",
		`"misreport","task":"t"`:                "[misreport t]",
		`"disturb","how":"crash"`:               "[crash]",
		`"recover"`:                             "[recover]",
		`"pinned","task":{"id":"t"},"node":"n"`: "[pinned t n]",
		`"burst","events":[{"event":"fail","task":"s"},{"event":"bound","task":{"id":"t"},"node":"n"}]`: "[[fail s] t n]",
	} {
		expect(t, adapter, `{"id":1,"op":"history","events":[{"event":`+event+`}]}`,
			`{"id":1,"result":[{"pending":["`+told+`"],"preempted":["v"],"running":{}}]}`)
	}
}

func TestOnlyDeclaredDisturbancesNeedMethods(t *testing.T) {
	dialect := strings.Replace(fewEvents, "{", `{"disturbances":["burst","crash"],`, 1)
	err := Adapter{Dialect: []byte(dialect)}.require(&least{}, nil)
	if err == nil || strings.Count(err.Error(), "add ") != 2 || !strings.Contains(err.Error(), "add OnRecover() error") {
		t.Errorf("got %v", err)
	}
}
