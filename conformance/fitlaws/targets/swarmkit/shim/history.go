package main

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

const (
	// quietSpell is on the fake clock, and outlasts every delay in the components (at most one second),
	// but for those of a rolling update.
	quietSpell = 5 * time.Second
	// shortSpell outlasts them too, and takes its place beside the dispatcher, which wakes ten times a second.
	shortSpell = 1100 * time.Millisecond
	maxSpells  = 50
	// patience is on the real clock. It only ends a history that spins, and never with a finding.
	patience = 5 * time.Minute
)

// history plays the events in a synctest bubble. The clock there moves only when every goroutine is
// waiting, so a timer costs nothing, and the machine's speed cannot change what is observed.
func history(t *testing.T, adapter shimkit.Adapter, habit habit, steps []shimkit.Step) (any, error) {
	var observations any
	// A component that panics may hold the store's lock, so the answer does not wait for the bubble to end.
	outcome := make(chan error, 1)
	report := func(err error) {
		select {
		case outcome <- err:
		default:
		}
	}
	go func() {
		// This stands only if Play never returns, which synctest tells by a panic.
		played := shimkit.Nonsensef("the manager is deadlocked")
		unclean := guarded(func() error {
			synctest.Test(t, func(*testing.T) {
				played = guarded(func() (err error) {
					observations, err = adapter.Play(steps, func() (shimkit.Scheduler, error) {
						return newCluster(habit, steps, report)
					})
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
	parts   parts
	kinds   builtins
	journal journal
	user    user
	agents  agents
	crashed func(error)

	listed   []*api.Task
	listedAt int // the journal's length then
}

func newCluster(habit habit, steps []shimkit.Step, crashed func(error)) (*cluster, error) {
	c := &cluster{parts: parts{jobs: habit == runsJobs}, crashed: crashed}
	c.user, c.agents = newUser(habit), newAgents()
	// A container's labels make each copy of a task dearer, so a history that waits its turn goes without.
	c.user.containers = habit == updatesServices ||
		slices.ContainsFunc(steps, func(step shimkit.Step) bool { return step.Kind == "burst" })
	var all []shimkit.Resources
	for _, event := range shimkit.Singles(steps...) {
		all = append(all, event.Node.Resources)
		c.parts.global = c.parts.global || event.Kind == "pinned"
		c.parts.dispatcher = c.parts.dispatcher || event.Kind == "misreport" || strings.HasSuffix(event.How, "-news")
	}
	c.kinds = findBuiltins(all)
	if err := c.journal.found(c.parts.dispatcher); err != nil {
		return nil, err
	}
	c.manager = startManager(&c.journal, c.parts, crashed)
	return c, c.connect()
}

func (c *cluster) Close() { c.stop() }

// change is one request to the manager. What reacts at once does so before the next one, but the clock
// stands still, so the requests of a burst fall in one batch of the scheduler.
func (c *cluster) change(request func(store.Tx) error) error {
	if err := write(c.store, request); err != nil {
		return err
	}
	synctest.Wait()
	return c.allocate()
}

// allocate does the network allocator's job for tasks that have no network.
func (c *cluster) allocate() error {
	if !c.parts.global && c.user.habit == createsServices {
		return nil // No orchestrator creates a task.
	}
	return write(c.store, func(tx store.Tx) error {
		tasks, err := store.FindTasks(tx, store.ByTaskState(api.TaskStateNew))
		for _, task := range tasks {
			task.Status.State = api.TaskStatePending
			if err := store.UpdateTask(tx, task); err != nil {
				return err
			}
		}
		return err
	})
}

func (c *cluster) OnRestart() error {
	c.replaceManager()
	return nil
}

func (c *cluster) replaceManager() {
	c.stop()
	c.manager = startManager(&c.journal, c.parts, c.crashed)
}

func (c *cluster) OnDisturb(how string) error {
	switch how {
	case "failed-call", "lost-reply", "crash":
		c.journal.troubles = append(c.journal.troubles, how)
	case "late-news", "reordered-news", "repeated-news", "lost-news":
		c.agents.trouble = how
	default:
		return shimkit.AdapterErrorf("SwarmKit has no %s", how)
	}
	return nil
}

func (c *cluster) OnRecover() error {
	c.journal.troubles = nil
	return c.catchUp()
}

// Observe lets the manager and the agents work until a whole quiet spell passes with no transaction.
func (c *cluster) Observe() (none shimkit.Observation, err error) {
	spell := quietSpell
	if c.parts.dispatcher {
		spell = shortSpell
	}
	for range maxSpells {
		synctest.Wait()
		before := len(c.journal.entries)
		time.Sleep(spell)
		synctest.Wait()
		if err := c.connect(); err != nil && !c.journal.deposed {
			return none, err
		}
		if c.journal.deposed {
			c.replaceManager()
			continue
		}
		if err := c.allocate(); err != nil {
			return none, err
		}
		tasks, err := c.tasks()
		if err != nil {
			return none, err
		}
		busy, err := c.obey(tasks)
		if err != nil || (!busy && len(c.journal.entries) == before) {
			return c.observe(tasks), err
		}
	}
	return none, shimkit.Nonsensef("the manager had not settled after %v on the fake clock", maxSpells*spell)
}

// tasks lists the store's tasks. That copies each, so it is done once for each state of the store.
func (c *cluster) tasks() (_ []*api.Task, err error) {
	if c.listedAt != len(c.journal.entries) {
		c.store.View(func(tx store.ReadTx) { c.listed, err = store.FindTasks(tx, store.All) })
		c.listedAt = len(c.journal.entries)
	}
	return c.listed, err
}

// observe reads the manager's store, so a task runs until the manager has heard of its end.
func (c *cluster) observe(tasks []*api.Task) shimkit.Observation {
	observation := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, task := range tasks {
		name := nameOf(task)
		delete(c.user.unborn, name)
		switch {
		case name == "" || task.Status.State > api.TaskStateRunning:
		case c.agents.tasks[task.ID].started:
			if _, twice := observation.Running[name]; twice {
				panic(shimkit.Nonsensef("%s runs twice", name))
			}
			observation.Running[name] = shimkit.Placement{Node: task.NodeID, Assignment: heldBy(task)}
		// A global task that is shut down while it waits stays in the store, but will never start.
		case task.NodeID == "" || task.DesiredState != api.TaskStateShutdown:
			observation.Pending = append(observation.Pending, name)
		}
	}
	observation.Pending = append(observation.Pending, shimkit.Keys(c.user.unborn)...)
	return observation
}
