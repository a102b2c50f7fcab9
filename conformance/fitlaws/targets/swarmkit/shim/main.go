// The fitlaws adapter for SwarmKit. It translates cases into SwarmKit's objects, runs SwarmKit's own code
// on them, and translates back what that code did.
package main

import (
	_ "embed"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api/genericresource"
)

//go:embed dialect.json
var dialect []byte

func main() {
	// A history is many goroutines that hand each other small jobs, which one thread does fastest.
	runtime.GOMAXPROCS(1)
	// Its heap is small and all garbage once it ends, so at the usual pace a third of the time is collecting.
	debug.SetGCPercent(400)

	// Histories run on the fake clock of testing/synctest, which is only to be had inside a test.
	serve := func(t *testing.T) {
		shimkit.Adapter{
			Name:           "swarmkit",
			Version:        shimkit.ModuleVersion("github.com/moby/swarmkit/v2"),
			Dialect:        dialect,
			HasResource:    hasResource,
			Enforce:        enforce,
			ParseResources: parseResources,
			History: func(events []shimkit.Event) ([]shimkit.Observation, error) {
				return history(t, events)
			},
		}.Main()
		os.Exit(0)
	}
	matchAll := func(_, _ string) (bool, error) { return true, nil }
	testing.Main(matchAll, []testing.InternalTest{{Name: "Adapter", F: serve}}, nil, nil)
}

// hasResource asks about each wanted entry in turn, as HasResource's one caller, the enforcer, does.
func hasResource(want, available shimkit.Resources) (bool, error) {
	offered := toGeneric(available)
	for _, resource := range toGeneric(want) {
		if !genericresource.HasResource(resource, offered) {
			return false, nil
		}
	}
	return true, nil
}

func parseResources(terms []string) (shimkit.Resources, error) {
	parsed, err := genericresource.Parse(terms)
	if err != nil {
		return nil, shimkit.Refused(err)
	}
	return fromGeneric(parsed), nil
}
