package shimkit

import (
	"encoding/json"
	"maps"
	"slices"
	"sort"
)

// Amount is how much there is of one kind: a Number if discrete, IDs if Named.
type Amount struct {
	Named  bool
	Number Number
	IDs    []string
}

// Discrete is the Amount for a number.
func Discrete(number Number) Amount { return Amount{Number: number} }

// Named is the Amount for a list of ids, which may be empty.
func Named(ids ...string) Amount { return Amount{Named: true, IDs: ids} }

// MarshalJSON implements json.Marshaler.
func (a Amount) MarshalJSON() ([]byte, error) {
	if a.Named {
		return json.Marshal(orEmpty(a.IDs))
	}
	return a.Number.MarshalJSON()
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *Amount) UnmarshalJSON(data []byte) error {
	*a = Amount{Named: len(data) > 0 && data[0] == '['}
	if a.Named {
		return json.Unmarshal(data, &a.IDs)
	}
	return a.Number.UnmarshalJSON(data)
}

// Resources map a kind to its amount.
type Resources map[string]Amount

// Counts map a kind to a number, as in a reservation.
type Counts map[string]Number

// Keys lists a map's keys in order, so that Go's random map order never reaches the system.
func Keys[V any](values map[string]V) []string {
	keys := make([]string, 0, len(values))
	for key := range values {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	return keys
}

// Node is a node's description. Fields after Resources are sent only if the dialect asks for them.
type Node struct {
	ID           string              `json:"id"`
	Resources    Resources           `json:"resources"`
	Labels       map[string]string   `json:"labels"`
	Availability string              `json:"availability"` // "", "active", "pause" or "drain"
	Reserved     Counts              `json:"reserved"`
	MaxTasks     *int64              `json:"max_tasks"` // nil for no limit
	Unhealthy    map[string][]string `json:"unhealthy"`
}

// Constraint compares a node's label with a value; Op is "==" or "!=".
type Constraint struct {
	Label string `json:"label"`
	Op    string `json:"op"`
	Value string `json:"value"`
}

// Part is one piece of a task; Phase is "main", "init", "sidecar" or "overhead".
type Part struct {
	Phase       string `json:"phase"`
	Reservation Counts `json:"reservation"`
}

// Task has a Reservation or Parts. State and Assignment are sent in enforce only.
type Task struct {
	ID          string       `json:"id"`
	Reservation Counts       `json:"reservation"`
	State       string       `json:"state"`
	Assignment  Resources    `json:"assignment"`
	Constraints []Constraint `json:"constraints"`
	Parts       []Part       `json:"parts"`
}

// Placement says where a task runs. A nil Assignment is left out, as `assignments: false` wants;
// a task that holds nothing has an empty one.
type Placement struct {
	Node       string
	Assignment Resources
}

// MarshalJSON implements json.Marshaler.
func (p Placement) MarshalJSON() ([]byte, error) {
	wire := map[string]any{"node": p.Node}
	if p.Assignment != nil {
		wire["assignment"] = p.Assignment
	}
	return json.Marshal(wire)
}

// Observation is the settled system after one event. Nil fields are sent as empty ones.
type Observation struct {
	Running map[string]Placement
	Pending []string
}

// clone is a copy that later events cannot change.
func (o Observation) clone() Observation {
	o.Running, o.Pending = maps.Clone(o.Running), slices.Clone(o.Pending)
	for task, place := range o.Running {
		place.Assignment = maps.Clone(place.Assignment)
		for kind, amount := range place.Assignment {
			amount.IDs = slices.Clone(amount.IDs)
			place.Assignment[kind] = amount
		}
		o.Running[task] = place
	}
	return o
}

// MarshalJSON implements json.Marshaler.
func (o Observation) MarshalJSON() ([]byte, error) { return json.Marshal(o.fields()) }

func (o Observation) fields() map[string]any {
	if o.Running == nil {
		o.Running = map[string]Placement{}
	}
	return map[string]any{"running": o.Running, "pending": orEmpty(o.Pending)}
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
