package main

import (
	"context"
	"errors"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

var (
	errDropped = errors.New("the proposal was dropped")
	errDeposed = errors.New("the manager is no longer the leader")
)

// journal stands in for Raft. It keeps each transaction as the bytes that Raft would, so nothing that
// lived only in a manager's memory survives a restart.
type journal struct {
	entries  [][]byte
	assigned map[string]bool // the tasks whose assignment is among the entries
	troubles []string        // what becomes of the next transactions that assign a task
	deposed  bool            // the manager can write nothing more, and another must take over
}

// found writes what a swarm starts with.
func (j *journal) found(withBystander bool) error {
	j.assigned = map[string]bool{}
	swarm := &api.Cluster{ID: "swarm", Spec: api.ClusterSpec{
		Annotations:   api.Annotations{Name: store.DefaultClusterName},
		Orchestration: api.OrchestrationConfig{TaskHistoryRetentionLimit: 5}, // Docker's default
	}}
	actions := []api.StoreAction{{Action: api.StoreActionKindCreate, Target: &api.StoreAction_Cluster{Cluster: swarm}}}
	if withBystander {
		node := &api.Node{ID: bystander, Spec: api.NodeSpec{Availability: api.NodeAvailabilityDrain}}
		actions = append(actions, api.StoreAction{Action: api.StoreActionKindCreate, Target: &api.StoreAction_Node{Node: node}})
	}
	return j.record(actions)
}

func (j *journal) ProposeValue(_ context.Context, actions []api.StoreAction, commit func()) error {
	if j.deposed {
		return errDeposed
	}
	trouble := ""
	if len(j.troubles) > 0 && len(j.newlyAssigned(actions)) > 0 {
		trouble, j.troubles = j.troubles[0], j.troubles[1:]
	}
	switch trouble {
	case "failed-call":
		return errDropped
	case "crash":
		j.deposed = true
		return errDeposed
	case "lost-reply": // Raft leaves a proposal in doubt only when the leader changes.
		j.deposed = true
		return errors.Join(errDeposed, j.record(actions))
	}
	err := j.record(actions)
	if err == nil {
		commit()
	}
	return err
}

func (j *journal) newlyAssigned(actions []api.StoreAction) (ids []string) {
	for _, action := range actions {
		if task := action.GetTask(); task != nil && task.Status.State == api.TaskStateAssigned && !j.assigned[task.ID] {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

func (j *journal) record(actions []api.StoreAction) error {
	entry, err := (&api.InternalRaftRequest{Action: actions}).Marshal()
	if err != nil {
		return err
	}
	j.entries = append(j.entries, entry)
	for _, id := range j.newlyAssigned(actions) {
		j.assigned[id] = true
	}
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
