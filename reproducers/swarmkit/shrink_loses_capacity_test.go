package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestShrinkLosesCapacity(t *testing.T) {
	withCluster(t, gpus(2), func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(2))
		c.describe(gpus(1))
		c.given("t1", api.TaskStateRejected)
		c.submit("t2", gpus(1))
		c.given("t2", api.TaskStateRunning)
		c.report("t2", api.TaskStateCompleted)

		c.submit("t3", gpus(1))
		if c.state("t3") != api.TaskStateRunning {
			t.Errorf("FAULT: gpu=1 is %v on an idle node with gpu=1: %s", c.state("t3"), c.task("t3").Status.Err)
		}
	})
}
