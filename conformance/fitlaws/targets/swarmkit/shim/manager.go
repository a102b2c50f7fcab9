package main

import (
	"context"
	"errors"
	"testing/synctest"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/manager/orchestrator/constraintenforcer"
	"github.com/moby/swarmkit/v2/manager/orchestrator/global"
	"github.com/moby/swarmkit/v2/manager/orchestrator/jobs"
	"github.com/moby/swarmkit/v2/manager/orchestrator/replicated"
	"github.com/moby/swarmkit/v2/manager/orchestrator/taskreaper"
	"github.com/moby/swarmkit/v2/manager/scheduler"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

// parts are the components that run only in a history that has work for them, as each slows every step.
type parts struct {
	global, jobs, dispatcher bool
}

// manager is the part of a SwarmKit manager that decides where tasks run.
type manager struct {
	store    *store.MemoryStore
	sessions *sessions // nil without the dispatcher
	stops    []func()
}

// startManager rebuilds the store and starts the components. One that panics or fails is sent to crashed.
func startManager(saved *journal, with parts, crashed func(error)) *manager {
	saved.deposed = false
	m := &manager{store: store.NewMemoryStore(saved)}
	if err := saved.replay(m.store); err != nil {
		panic(shimkit.Nonsensef("the store cannot be rebuilt from its own transactions: %v", err))
	}
	start := func(run func() error, stop func()) {
		m.stops = append(m.stops, stop)
		go func() {
			// One that fails because the manager was deposed as it started has done nothing wrong.
			if err := guarded(run); err != nil && !errors.Is(err, errDeposed) {
				crashed(err)
			}
		}()
		synctest.Wait() // one at a time, so that their first passes always come in the same order
	}
	ctx := context.Background()
	if with.dispatcher {
		m.sessions = newSessions(m.store, crashed)
		start(func() error { return m.sessions.dispatcher.Run(ctx) }, m.sessions.stop)
	}
	placer := scheduler.New(m.store)
	start(func() error { return placer.Run(ctx) }, placer.Stop)
	enforcer := constraintenforcer.New(m.store)
	start(func() error { enforcer.Run(); return nil }, enforcer.Stop)
	reaper := taskreaper.New(m.store)
	start(func() error { reaper.Run(ctx); return nil }, reaper.Stop)
	orchestrator := replicated.NewReplicatedOrchestrator(m.store)
	start(func() error { return orchestrator.Run(ctx) }, orchestrator.Stop)
	if with.jobs {
		orchestrator := jobs.NewOrchestrator(m.store)
		start(func() error { orchestrator.Run(ctx); return nil }, orchestrator.Stop)
	}
	if with.global {
		orchestrator := global.NewGlobalOrchestrator(m.store)
		start(func() error { return orchestrator.Run(ctx) }, orchestrator.Stop)
	}
	return m
}

func (m *manager) stop() {
	for _, stop := range m.stops {
		stop()
	}
	m.store.Close()
}

func guarded(run func() error) (err error) {
	defer shimkit.Recover(&err)
	return run()
}
