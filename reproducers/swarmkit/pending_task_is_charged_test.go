package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestPendingTaskIsCharged(t *testing.T) {
	withCluster(t, cpus(1), func(t *testing.T, c *cluster) {
		c.submit("web", cpus(1))
		// The global orchestrator creates a task with its node already set, whether or not there is room.
		c.submit("global", cpus(1), func(task *api.Task) { task.NodeID = "node" })
		c.given("web", api.TaskStateRunning)
		c.given("global", api.TaskStatePending)

		c.describe(cpus(1))
		if c.state("web") != api.TaskStateRunning {
			t.Errorf("FAULT: the only running task is %v after an update that changed nothing", c.state("web"))
		}
	})
}
