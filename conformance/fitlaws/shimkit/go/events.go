package shimkit

import "encoding/json"

// This is the only file that names the events.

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

// method is how a System takes one kind of event.
type method struct {
	signature   string
	choice, off string // the dialect's choice, and its value as JSON, that keeps the event away
	optIn       bool   // off is the default
	binding
}

var methods = map[string]method{
	"node":   {binding: bind(func(s System, e Event) error { return s.OnNode(e.Node) })},
	"submit": {binding: bind(func(s System, e Event) error { return s.OnSubmit(e.Task) })},
	"finish": {
		signature: "OnFinish(task string) error", choice: "finish", off: "false",
		binding: bind(func(s interface{ OnFinish(string) error }, e Event) error { return s.OnFinish(e.TaskID) }),
	},
	"restart": {
		signature: "OnRestart() error", choice: "restart", off: "false",
		binding: bind(func(s interface{ OnRestart() error }, _ Event) error { return s.OnRestart() }),
	},
	"remove": {
		signature: "OnRemove(node string) error", choice: "node_remove", off: `"unsupported"`,
		binding: bind(func(s interface{ OnRemove(string) error }, e Event) error { return s.OnRemove(e.NodeID) }),
	},
	"resize": {
		signature: "OnResize(task string, reservation shimkit.Counts) error",
		choice:    "resize", off: `"unsupported"`, optIn: true,
		binding: bind(func(s interface{ OnResize(string, Counts) error }, e Event) error {
			return s.OnResize(e.TaskID, e.Reservation)
		}),
	},
}
