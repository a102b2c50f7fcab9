// The fitlaws adapter for SwarmKit. It translates cases into SwarmKit's objects, runs SwarmKit's own code
// on them, and translates back what that code did.
package main

import (
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api/genericresource"
	"github.com/moby/swarmkit/v2/log"
	"github.com/sirupsen/logrus"
)

//go:embed dialect.json
var dialect []byte

func main() {
	// A history is many goroutines that hand each other small jobs, which one thread does fastest.
	runtime.GOMAXPROCS(1)
	// Its heap is small and all garbage once it ends, so at the usual pace a third of the time is collecting.
	debug.SetGCPercent(400)
	// Spoilt calls and stray reports are meant to be, and the dispatcher logs every session.
	log.L.Logger.SetLevel(logrus.FatalLevel)

	adapter, habit, err := choose(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	adapter.Players = 2
	adapter.Version = shimkit.ModuleVersion("github.com/moby/swarmkit/v2")

	// Histories run on the fake clock of testing/synctest, which is only to be had inside a test.
	serve := func(t *testing.T) {
		adapter.Operations = map[string]shimkit.Handler{
			"history": shimkit.Handle(func(r struct{ Events []shimkit.Step }) (any, error) {
				return history(t, adapter, habit, r.Events)
			}),
		}
		adapter.Main()
		os.Exit(0)
	}
	matchAll := func(_, _ string) (bool, error) { return true, nil }
	testing.Main(matchAll, []testing.InternalTest{{Name: "Adapter", F: serve}}, nil, nil)
}

// choose reads the arguments: none, or a variant's habit and the file with its dialect.
func choose(arguments []string) (shimkit.Adapter, habit, error) {
	if len(arguments) == 0 {
		return shimkit.Adapter{
			Name:           "swarmkit",
			Dialect:        dialect,
			Cases:          map[string]int{"history": 1500}, // A disturbed one takes three times as long.
			HasResource:    hasResource,
			Enforce:        enforce,
			ParseResources: parseResources,
		}, createsServices, nil
	}
	chosen := habit(arguments[0])
	if len(arguments) != 2 || (chosen != runsJobs && chosen != updatesServices) {
		return shimkit.Adapter{}, "", fmt.Errorf("usage: %s [jobs|updates DIALECT]", os.Args[0])
	}
	own, err := os.ReadFile(arguments[1])
	return shimkit.Adapter{Name: "swarmkit-" + arguments[0], Dialect: own, Cases: map[string]int{"history": 1000}}, chosen, err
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
