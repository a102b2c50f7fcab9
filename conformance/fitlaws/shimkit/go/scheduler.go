package shimkit

import "encoding/json"

// Scheduler is a System for a dialect with quotas, preemption, gangs, shares or disturbances: see
// Adapter.NewScheduler. It has the same further methods, and these as far as its dialect allows their events:
//
//	OnQuotas(queues []Queue) error
//	OnGang(gang Gang) error
//	OnTimeout() error
//
// With `preemption` it must also be Preempting. Its `disturbances` need these, but a burst needs none: its
// events follow each other with no Observe between them.
//
//	OnCancel(task string) error
//	OnFail(task string) error
//	OnDisturb(how string) error
//	OnRecover() error
//	OnMisreport(task string) error
//	OnPinned(task TaskSpec, node string) error
//	OnBound(task TaskSpec, node string) error
type Scheduler interface {
	OnNode(node NodeSpec) error
	OnSubmit(task TaskSpec) error
	Observe() (Observation, error)
}

// Preempting is asked after each Observe.
type Preempting interface {
	// Preempted gives the tasks that were evicted for others since it was last asked, each as often as it was.
	Preempted() []string
}

// Restless says whether one task has been preempted so often after one event that the system is taken never
// to come to rest. Observe should then stop waiting for it, and report what it sees.
func Restless(preempted []string) bool {
	counts := map[string]int{}
	for _, task := range preempted {
		if counts[task]++; counts[task] >= 10 {
			return true
		}
	}
	return false
}

// NodeSpec is a Node as a Scheduler is told of it.
type NodeSpec struct {
	Node
	DeviceMemory Counts `json:"device_memory"` // of each device of a kind
}

// TaskSpec is a Task as a Scheduler is told of it.
type TaskSpec struct {
	Task
	Queue        string `json:"queue"` // "" in a history without quotas
	Priority     int64  `json:"priority"`
	DeviceMemory Counts `json:"device_memory"` // of the one device that it reserves of a kind
}

// Queue bounds its tasks and those of the queues below it. Parent is "" at the top of the tree.
type Queue struct {
	ID        string `json:"id"`
	Parent    string `json:"parent"`
	Guarantee Counts `json:"guarantee"` // nothing of a kind that is not listed
	Limit     Counts `json:"limit"`     // none on a kind that is not listed
}

// Gang is tasks of which at least Min must start together. They have the same queue and priority.
type Gang struct {
	ID    string     `json:"id"`
	Min   int        `json:"min"`
	Tasks []TaskSpec `json:"tasks"`
}

// Step is an Event with all that a Scheduler is told. Its Kind may be that of any event in the protocol.
type Step struct {
	Event
	NodeSpec NodeSpec
	TaskSpec TaskSpec
	Queues   []Queue
	Gang     Gang
	How      string // of "disturb"
	Events   []Step // of "burst"
}

// Singles gives the events of these steps in order, with each burst replaced by its own.
func Singles(steps ...Step) (events []Step) {
	for _, step := range steps {
		if step.Kind == "burst" {
			events = append(events, step.Events...)
		} else {
			events = append(events, step)
		}
	}
	return events
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Step) UnmarshalJSON(data []byte) error {
	var wire struct {
		Event      string
		Node, Task json.RawMessage
		Queues     []Queue
		Gang       Gang
		How        string
		Events     []Step
	}
	err := json.Unmarshal(data, &wire)
	if err != nil {
		return err
	}
	*s = Step{Event: Event{Kind: wire.Event}, Queues: wire.Queues, Gang: wire.Gang, How: wire.How, Events: wire.Events}
	switch s.Kind {
	case "node":
		err = json.Unmarshal(wire.Node, &s.NodeSpec)
		s.Node, s.NodeID = s.NodeSpec.Node, s.NodeSpec.ID
	case "submit", "pinned", "bound":
		err = json.Unmarshal(wire.Task, &s.TaskSpec)
		s.Task, s.TaskID = s.TaskSpec.Task, s.TaskSpec.ID
		if err == nil && s.Kind != "submit" {
			err = json.Unmarshal(wire.Node, &s.NodeID)
		}
	case "cancel", "fail", "misreport":
		err = json.Unmarshal(wire.Task, &s.TaskID)
	case "quotas", "gang", "timeout", "burst", "disturb", "recover":
	default:
		err = s.Event.UnmarshalJSON(data)
	}
	return err
}
