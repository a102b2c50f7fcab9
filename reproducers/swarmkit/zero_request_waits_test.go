package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestZeroRequestWaits(t *testing.T) {
	withCluster(t, gpus(1), func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(1))
		c.submit("t2", gpus(0))
		if c.state("t2") != api.TaskStateRunning {
			t.Errorf("FAULT: a task that reserved gpu=0 is %v: %s", c.state("t2"), c.task("t2").Status.Err)
		}
	})
}
