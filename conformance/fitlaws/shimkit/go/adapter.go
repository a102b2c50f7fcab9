// Package shimkit speaks fitlaws' protocol 1, so that an adapter in Go only has to translate:
//
//	func main() {
//		shimkit.Adapter{Name: "mine", HasResource: hasResource}.Main()
//	}
//
// A handler's error or panic is reported as a crash of the system, unless it comes from Refused or
// AdapterErrorf.
package shimkit

import (
	"encoding/json"
	"runtime/debug"
	"strings"
)

// Adapter describes a system. It answers the operations whose functions are set.
type Adapter struct {
	Name    string
	Version string          // see ModuleVersion
	Dialect json.RawMessage // usually an embedded dialect.json
	Cases   map[string]int  // operation → cases in a default check, for a slow system

	// Workers is how many pipelined requests may be handled at once. Above 1, the functions must be safe
	// for concurrent use. Answers keep the order of the requests.
	Workers int

	// Players is for a system that can play only one history at a time in a process. Above 1, Main hands
	// histories to that many copies of the program, and Workers has no effect in the first.
	Players int

	HasResource    func(want, available Resources) (bool, error)
	Enforce        func(node Node, tasks []Task) (evicted []string, err error)
	ParseResources func(terms []string) (Resources, error)
	History        func(events []Event) ([]Observation, error)

	// NewSystem answers history if History is not set. It makes a fresh System for each history.
	NewSystem func() (System, error)

	// NewScheduler takes its place for a dialect with quotas, preemption, gangs, shares or disturbances.
	NewScheduler func() (Scheduler, error)

	// Operations holds further operations by name: see Handle.
	Operations map[string]Handler
}

// Handler answers one request, given as its whole JSON line.
type Handler func(request []byte) (result any, err error)

// Handle makes a Handler of a typed function. The request's fields are decoded into a Request.
func Handle[Request, Result any](answer func(Request) (Result, error)) Handler {
	return func(line []byte) (any, error) {
		var request Request
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, AdapterErrorf("cannot read the request: %v", err)
		}
		return answer(request)
	}
}

// ModuleVersion is the version of a dependency that this program was built with, "local checkout" if a
// folder replaces it, or "" if it is unknown.
func ModuleVersion(path string) string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, module := range info.Deps {
		if module.Path != path {
			continue
		}
		if module.Replace != nil {
			module = module.Replace
		}
		if module.Version == "" || module.Version == "(devel)" {
			return "local checkout"
		}
		return module.Version
	}
	return ""
}

// handlers is the table of everything that the adapter answers, hello included.
func (a Adapter) handlers() map[string]Handler {
	table := map[string]Handler{}
	if a.HasResource != nil {
		table["has_resource"] = Handle(func(r struct{ Want, Available Resources }) (bool, error) {
			return a.HasResource(r.Want, r.Available)
		})
	}
	if a.Enforce != nil {
		type request struct {
			Node  Node
			Tasks []Task
		}
		table["enforce"] = Handle(func(r request) ([]string, error) {
			evicted, err := a.Enforce(r.Node, r.Tasks)
			return orEmpty(evicted), err
		})
	}
	if a.ParseResources != nil {
		table["parse_resources"] = Handle(func(r struct{ Terms []string }) (Resources, error) {
			resources, err := a.ParseResources(r.Terms)
			if resources == nil {
				resources = Resources{}
			}
			return resources, err
		})
	}
	if a.NewSystem != nil {
		table["history"] = Handle(func(r struct{ Events []Step }) (any, error) {
			return a.play(r.Events, func() (observer, error) { return a.NewSystem() })
		})
	}
	if a.NewScheduler != nil {
		table["history"] = Handle(func(r struct{ Events []Step }) (any, error) { return a.Play(r.Events, a.NewScheduler) })
	}
	if a.History != nil {
		table["history"] = Handle(func(r struct{ Events []Event }) ([]Observation, error) {
			observations, err := a.History(r.Events)
			if err == nil && bundled() {
				err = checkSense(observations)
			}
			return orEmpty(observations), err
		})
	}
	for name, handler := range a.Operations {
		table[name] = handler
	}
	table["hello"] = a.hello(Keys(table))
	return table
}

// checkSense is for bundled shims, which pass amounts on as they are: a negative one is the system's.
func checkSense(observations []Observation) error {
	for _, observation := range observations {
		for _, task := range Keys(observation.Running) {
			held := observation.Running[task].Assignment
			for _, kind := range Keys(held) {
				if amount := held[kind].Number; strings.HasPrefix(amount.text, "-") {
					return Nonsensef("%s holds %s of %s", task, amount, kind)
				}
			}
		}
	}
	return nil
}

func (a Adapter) hello(operations []string) Handler {
	type greeting struct {
		Name       string          `json:"name"`
		Operations []string        `json:"operations"`
		Version    string          `json:"version,omitempty"`
		Dialect    json.RawMessage `json:"dialect,omitempty"`
		Cases      map[string]int  `json:"cases,omitempty"`
		Coverage   bool            `json:"coverage,omitempty"`
	}
	return Handle(func(r struct{ Protocol int }) (greeting, error) {
		if r.Protocol != 1 {
			return greeting{}, AdapterErrorf("this adapter speaks protocol 1, not %d", r.Protocol)
		}
		return greeting{a.Name, operations, a.Version, a.Dialect, a.Cases, ownMeter() != nil}, nil
	})
}
