package shimkit

import "encoding/json"

// Event is one step of a history.
//
//	Kind       fields set
//	"node"     Node, NodeID
//	"submit"   Task, TaskID
//	"finish"   TaskID
//	"resize"   TaskID, Reservation
//	"remove"   NodeID
//	"restart"
type Event struct {
	Kind        string
	Node        Node
	NodeID      string
	Task        Task
	TaskID      string
	Reservation Counts
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Event) UnmarshalJSON(data []byte) error {
	var wire struct {
		Event       string
		Node, Task  json.RawMessage
		Reservation Counts
	}
	err := json.Unmarshal(data, &wire)
	if err != nil {
		return err
	}
	*e = Event{Kind: wire.Event, Reservation: wire.Reservation}
	switch e.Kind {
	case "node":
		err = json.Unmarshal(wire.Node, &e.Node)
		e.NodeID = e.Node.ID
	case "submit":
		err = json.Unmarshal(wire.Task, &e.Task)
		e.TaskID = e.Task.ID
	case "finish", "resize":
		err = json.Unmarshal(wire.Task, &e.TaskID)
	case "remove":
		err = json.Unmarshal(wire.Node, &e.NodeID)
	case "restart":
	default:
		err = AdapterErrorf("unknown event %q", e.Kind)
	}
	return err
}

// System is a live system, made afresh for each history: see Adapter.NewSystem. It also needs a method for
// each further event that its dialect allows:
//
//	OnFinish(task string) error
//	OnRestart() error
//	OnRemove(node string) error
//	OnResize(task string, reservation Counts) error
//
// If it has a Close method, with or without an error, that is called when the history ends, in any way.
type System interface {
	OnNode(node Node) error
	OnSubmit(task Task) error
	// Observe is called after each event, and returns once the system has settled. The result is copied.
	Observe() (Observation, error)
}
