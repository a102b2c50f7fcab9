package main

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/orchestrator"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

const (
	// quietSpell is on the fake clock, and outlasts every delay in the components (at most one second).
	quietSpell = 5 * time.Second
	maxSpells  = 50
	// patience is on the real clock. It only ends a history that spins, and never with a finding.
	patience = 5 * time.Minute
)

// history plays the events in a synctest bubble. The clock there moves only when every goroutine is
// waiting, so a timer costs nothing, and the machine's speed cannot change what is observed.
func history(t *testing.T, events []shimkit.Event) ([]shimkit.Observation, error) {
	var observations []shimkit.Observation
	// A component that panics may hold the store's lock, so the answer does not wait for the bubble to end.
	outcome := make(chan error, 1)
	report := func(err error) {
		select {
		case outcome <- err:
		default:
		}
	}
	go func() {
		// This stands only if play never returns, which synctest tells by a panic.
		played := shimkit.Nonsensef("the manager is deadlocked")
		unclean := guarded(func() error {
			synctest.Test(t, func(*testing.T) {
				played = guarded(func() (err error) {
					observations, err = play(events, report)
					return err
				})
			})
			return nil
		})
		if played == nil && unclean != nil {
			played = shimkit.AdapterErrorf("the manager did not shut down: %v", unclean)
		}
		report(played)
	}()

	select {
	case err := <-outcome:
		if err != nil {
			return nil, err
		}
		return observations, nil
	case <-time.After(patience):
		return nil, shimkit.AdapterErrorf("the manager was still busy after %v", patience)
	}
}

// cluster is a manager and the world around it. The adapter plays the user and the nodes' agents.
type cluster struct {
	*manager
	kinds   builtins
	journal journal
	crashed func(error)
}

func play(events []shimkit.Event, crashed func(error)) ([]shimkit.Observation, error) {
	var all []shimkit.Resources
	for _, event := range events {
		all = append(all, event.Node.Resources)
	}
	c := &cluster{kinds: findBuiltins(all), crashed: crashed}
	c.manager = startManager(&c.journal, crashed)
	defer func() { c.stop() }()

	var observations []shimkit.Observation
	for _, event := range events {
		if err := c.apply(event); err != nil {
			return nil, err
		}
		tasks, err := c.settle()
		if err != nil {
			return nil, err
		}
		observations = append(observations, observe(tasks))
	}
	return observations, nil
}

func (c *cluster) apply(event shimkit.Event) error {
	switch event.Kind {
	case "node":
		return c.describe(c.kinds.toNode(event.Node))
	case "submit":
		return c.submit(event.Task)
	case "finish":
		return c.finish(event.TaskID)
	case "remove":
		return write(c.store, func(tx store.Tx) error { return store.DeleteNode(tx, event.NodeID) })
	case "restart":
		c.stop()
		c.manager = startManager(&c.journal, c.crashed)
		return nil
	}
	return shimkit.AdapterErrorf("SwarmKit has no %s event", event.Kind)
}

func (c *cluster) describe(node *api.Node) error {
	return write(c.store, func(tx store.Tx) error {
		old := store.GetNode(tx, node.ID)
		if old == nil {
			return store.CreateNode(tx, node)
		}
		node.Meta = old.Meta
		return store.UpdateNode(tx, node)
	})
}

// submit adds a service with one replica. Its task is created here, as the network allocator would leave
// it, because the orchestrator would give it a random id, and ids set the order in which the enforcer works.
func (c *cluster) submit(task shimkit.Task) error {
	spec, err := c.kinds.toSpec(task)
	if err != nil {
		return err
	}
	service := &api.Service{
		ID:          task.ID,
		SpecVersion: &api.Version{},
		Spec: api.ServiceSpec{
			Annotations: api.Annotations{Name: fmt.Sprintf("%x", task.ID)}, // names ignore case; ids do not
			Task:        spec,
			Mode:        &api.ServiceSpec_Replicated{Replicated: &api.ReplicatedService{Replicas: 1}},
		},
	}
	replica := orchestrator.NewTask(nil, service, 1, "")
	replica.ID = task.ID
	replica.Status.State = api.TaskStatePending
	return write(c.store, func(tx store.Tx) error {
		if err := store.CreateService(tx, service); err != nil {
			return err
		}
		return store.CreateTask(tx, replica)
	})
}

// finish removes the service of a task that waits. For any other, the agent reports that it has ended.
func (c *cluster) finish(id string) error {
	return write(c.store, func(tx store.Tx) error {
		task := store.GetTask(tx, id)
		switch {
		case task == nil:
			return nil // withdrawn before, and reaped
		case task.Status.State < api.TaskStateAssigned:
			return store.DeleteService(tx, task.ServiceID)
		case task.Status.State <= api.TaskStateRunning:
			task.Status.State = api.TaskStateCompleted
		}
		return store.UpdateTask(tx, task)
	})
}

// settle lets the manager and the agents work until a whole quiet spell passes with no transaction.
func (c *cluster) settle() (tasks []*api.Task, err error) {
	for range maxSpells {
		synctest.Wait()
		before := len(c.journal.entries)
		time.Sleep(quietSpell)
		synctest.Wait()
		quiet := len(c.journal.entries) == before

		err = write(c.store, func(tx store.Tx) error {
			if tasks, err = store.FindTasks(tx, store.All); err != nil {
				return err
			}
			for _, task := range tasks {
				if obey(task) {
					quiet = false
					if err := store.UpdateTask(tx, task); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if quiet || err != nil {
			return tasks, err
		}
	}
	return nil, shimkit.Nonsensef("the manager had not settled after %v on the fake clock", maxSpells*quietSpell)
}

// obey does an agent's job: it starts or stops an assigned task as the manager desires.
func obey(task *api.Task) (changed bool) {
	state := task.Status.State
	switch {
	case state < api.TaskStateAssigned || state > api.TaskStateRunning:
	case task.DesiredState >= api.TaskStateShutdown:
		task.Status.State = api.TaskStateShutdown
	case task.DesiredState == api.TaskStateRunning:
		task.Status.State = api.TaskStateRunning
	}
	return task.Status.State != state
}

func observe(tasks []*api.Task) shimkit.Observation {
	observation := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, task := range tasks {
		switch {
		case task.Status.State == api.TaskStateRunning:
			observation.Running[task.ID] = shimkit.Placement{Node: task.NodeID, Assignment: heldBy(task)}
		case task.Status.State < api.TaskStateRunning:
			observation.Pending = append(observation.Pending, task.ID)
		}
	}
	return observation
}
