// The adapter through which fitlaws reaches your scheduler.
//
// An adapter only translates: it turns a request into your system's types, calls your real code, and
// reports what that code said. To import your module, add a require and a replace line to go.mod.
package main

import (
	"maps"
	"slices"

	"fitlaws/shimkit"
)

func main() {
	// Keep the functions that your system has. Add History to check a whole scheduler.
	shimkit.Adapter{
		Name: "my-scheduler",
		HasResource: func(want, available shimkit.Resources) (bool, error) {
			return fits(want, available), nil
		},
		Enforce: func(node shimkit.Node, tasks []shimkit.Task) ([]string, error) {
			return victims(node.Resources, tasks), nil
		},
	}.Main()
}

// What follows stands in for your scheduler. Delete it, and call your own code above.

func fits(want, available shimkit.Resources) bool {
	for kind, amount := range want {
		have := available[kind]
		for _, id := range amount.IDs {
			if !slices.Contains(have.IDs, id) {
				return false
			}
		}
		// Turn this comparison round, and see what fitlaws says.
		if !amount.Named && amount.Number.Int64() > have.Number.Int64() {
			return false
		}
	}
	return true
}

func victims(capacity shimkit.Resources, tasks []shimkit.Task) (evicted []string) {
	left := maps.Clone(capacity)
	for _, task := range tasks {
		if task.State != "running" {
			continue
		}
		if !fits(task.Assignment, left) {
			evicted = append(evicted, task.ID)
			continue
		}
		for kind, held := range task.Assignment {
			have := left[kind]
			have.Number = shimkit.Int(max(0, have.Number.Int64()-held.Number.Int64()))
			have.IDs = slices.DeleteFunc(have.IDs, func(id string) bool { return slices.Contains(held.IDs, id) })
			left[kind] = have
		}
	}
	return evicted
}
