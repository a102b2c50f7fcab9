package swarmkit

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state"
)

// transferring drops the first assignment, as Raft drops every proposal while the leader tries to hand over.
// If that times out, the leader stays.
type transferring struct {
	state.Proposer
	dropped bool
}

func (p *transferring) GetVersion() *api.Version { return &api.Version{} }

func (p *transferring) ProposeValue(_ context.Context, actions []api.StoreAction, commit func()) error {
	if task := actions[0].GetTask(); task != nil && task.Status.State == api.TaskStateAssigned && !p.dropped {
		p.dropped = true
		return errors.New("raft proposal dropped")
	}
	commit()
	return nil
}

func TestFailedWriteIsNotRetried(t *testing.T) {
	withProposer(t, &transferring{}, cpus(1), func(t *testing.T, c *cluster) {
		c.submit("web", cpus(1))
		time.Sleep(24 * time.Hour)
		if c.state("web") == api.TaskStatePending {
			t.Error("FAULT: a day after one write failed, the task still waits beside an idle node")
			c.describe(cpus(1))
			c.given("web", api.TaskStateAssigned) // Any update wakes the scheduler.
		}
	})
}
