package main

import (
	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/orchestrator/constraintenforcer"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

// states are the observed and desired states with which a task in each condition stays in the store.
var states = map[string]struct{ observed, desired api.TaskState }{
	"pending":  {api.TaskStatePending, api.TaskStateRunning}, // a global service's task, waiting for its node
	"starting": {api.TaskStateStarting, api.TaskStateRunning},
	"running":  {api.TaskStateRunning, api.TaskStateRunning},
	"finished": {api.TaskStateCompleted, api.TaskStateCompleted}, // a job's task
	"failed":   {api.TaskStateFailed, api.TaskStateShutdown},
}

func enforce(node shimkit.Node, tasks []shimkit.Task) (evicted []string, err error) {
	state := store.NewMemoryStore(nil)
	defer state.Close()
	if err := fill(state, node, tasks); err != nil {
		return nil, err
	}

	// Run checks every node before it looks for the order to stop, so this is exactly one pass.
	enforcer := constraintenforcer.New(state)
	go enforcer.Stop()
	enforcer.Run()

	state.View(func(tx store.ReadTx) {
		for _, task := range tasks {
			if stored := store.GetTask(tx, task.ID); stored == nil {
				err = shimkit.Nonsensef("the enforcer deleted %s from the store", task.ID)
			} else if stored.Status.State == api.TaskStateRejected {
				evicted = append(evicted, task.ID)
			}
		}
	})
	return evicted, err
}

func fill(state *store.MemoryStore, node shimkit.Node, tasks []shimkit.Task) error {
	all := []shimkit.Resources{node.Resources}
	for _, task := range tasks {
		all = append(all, task.Assignment)
	}
	kinds := findBuiltins(all)

	stored := make([]*api.Task, len(tasks))
	for i, task := range tasks {
		spec, err := kinds.toSpec(task)
		if err != nil {
			return err
		}
		condition, known := states[task.State]
		if !known {
			return shimkit.AdapterErrorf("unknown state %q", task.State)
		}
		stored[i] = &api.Task{
			ID:           task.ID,
			NodeID:       node.ID,
			Spec:         spec,
			Status:       api.TaskStatus{State: condition.observed},
			DesiredState: condition.desired,
		}
		if condition.observed >= api.TaskStateAssigned {
			stored[i].AssignedGenericResources = kinds.toAssigned(task.Assignment)
		}
	}
	described := kinds.toNode(node)
	return write(state, func(tx store.Tx) error {
		for _, task := range stored {
			if err := store.CreateTask(tx, task); err != nil {
				return err
			}
		}
		return store.CreateNode(tx, described)
	})
}

// write makes one of the adapter's own changes. If the store turns it down, the adapter has failed.
func write(state *store.MemoryStore, change func(store.Tx) error) error {
	if err := state.Update(change); err != nil {
		return shimkit.AdapterErrorf("cannot write to the store: %v", err)
	}
	return nil
}
