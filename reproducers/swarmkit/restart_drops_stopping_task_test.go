package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

func TestRestartDropsStoppingTask(t *testing.T) {
	withCluster(t, cpus(1), func(t *testing.T, c *cluster) {
		c.orchestrate()
		old := c.create("old", cpus(1), false)
		c.change(func(tx store.Tx) error { return store.DeleteService(tx, "old") })
		next := c.create("next", cpus(1), false)
		c.given(old, api.TaskStateRunning) // Its agent has not stopped it yet.
		c.given(next, api.TaskStatePending)

		c.restart()
		if c.state(next) != api.TaskStatePending {
			t.Errorf("FAULT: a task is %v on the CPU of one that has not stopped", c.state(next))
		}
	})
}
