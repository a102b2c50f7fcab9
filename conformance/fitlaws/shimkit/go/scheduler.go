package shimkit

import "encoding/json"

// Scheduler is a System for a dialect with quotas, preemption, gangs or shares: see Adapter.NewScheduler. It
// has the same further methods, and these as far as its dialect allows their events:
//
//	OnQuotas(queues []Queue) error
//	OnGang(gang Gang) error
//	OnTimeout() error
//
// With `preemption` it must also be Preempting.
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

// Step is an Event with all that a Scheduler is told. Its Kind may also be "quotas", "gang" or "timeout".
type Step struct {
	Event
	NodeSpec NodeSpec
	TaskSpec TaskSpec
	Queues   []Queue
	Gang     Gang
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Step) UnmarshalJSON(data []byte) error {
	var wire struct {
		Event      string
		Node, Task json.RawMessage
		Queues     []Queue
		Gang       Gang
	}
	err := json.Unmarshal(data, &wire)
	if err != nil {
		return err
	}
	*s = Step{Event: Event{Kind: wire.Event}, Queues: wire.Queues, Gang: wire.Gang}
	switch s.Kind {
	case "node":
		err = json.Unmarshal(wire.Node, &s.NodeSpec)
		s.Node, s.NodeID = s.NodeSpec.Node, s.NodeSpec.ID
	case "submit":
		err = json.Unmarshal(wire.Task, &s.TaskSpec)
		s.Task, s.TaskID = s.TaskSpec.Task, s.TaskSpec.ID
	case "quotas", "gang", "timeout":
	default:
		err = s.Event.UnmarshalJSON(data)
	}
	return err
}
