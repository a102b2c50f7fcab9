package main

import (
	"context"
	"errors"
	"testing/synctest"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/orchestrator/constraintenforcer"
	"github.com/moby/swarmkit/v2/manager/orchestrator/replicated"
	"github.com/moby/swarmkit/v2/manager/orchestrator/taskreaper"
	"github.com/moby/swarmkit/v2/manager/scheduler"
	"github.com/moby/swarmkit/v2/manager/state"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

// journal stands in for Raft. It keeps each transaction as the bytes that Raft would, so nothing that
// lived only in a manager's memory survives a restart.
type journal struct {
	entries [][]byte
}

func (j *journal) ProposeValue(_ context.Context, actions []api.StoreAction, commit func()) error {
	entry, err := (&api.InternalRaftRequest{Action: actions}).Marshal()
	if err != nil {
		return err
	}
	j.entries = append(j.entries, entry)
	commit()
	return nil
}

func (j *journal) GetVersion() *api.Version {
	return &api.Version{Index: uint64(len(j.entries)) + 1}
}

func (j *journal) ChangesBetween(_, _ api.Version) ([]state.Change, error) {
	return nil, errors.New("the journal serves no watches")
}

func (j *journal) replay(into *store.MemoryStore) error {
	for _, entry := range j.entries {
		var request api.InternalRaftRequest
		if err := request.Unmarshal(entry); err != nil {
			return err
		}
		if err := into.ApplyStoreActions(request.Action); err != nil {
			return err
		}
	}
	return nil
}

// manager is the part of a SwarmKit manager that decides where tasks run.
type manager struct {
	store *store.MemoryStore
	stops []func()
}

// startManager rebuilds the store and starts the components. One that panics or fails is sent to crashed.
func startManager(saved *journal, crashed func(error)) *manager {
	m := &manager{store: store.NewMemoryStore(saved)}
	if err := saved.replay(m.store); err != nil {
		panic(shimkit.Nonsensef("the store cannot be rebuilt from its own transactions: %v", err))
	}
	start := func(run func() error, stop func()) {
		m.stops = append(m.stops, stop)
		go func() {
			if err := guarded(run); err != nil {
				crashed(err)
			}
		}()
		synctest.Wait() // one at a time, so that their first passes always come in the same order
	}
	ctx := context.Background()
	placer := scheduler.New(m.store)
	start(func() error { return placer.Run(ctx) }, placer.Stop)
	enforcer := constraintenforcer.New(m.store)
	start(func() error { enforcer.Run(); return nil }, enforcer.Stop)
	reaper := taskreaper.New(m.store)
	start(func() error { reaper.Run(ctx); return nil }, reaper.Stop)
	orchestrator := replicated.NewReplicatedOrchestrator(m.store)
	start(func() error { return orchestrator.Run(ctx) }, orchestrator.Stop)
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
