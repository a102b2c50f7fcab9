package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestShrinkOvercommits(t *testing.T) {
	withCluster(t, gpus(3), func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(1))
		c.submit("t2", gpus(2))

		c.describe(gpus(2))
		c.given("t1", api.TaskStateRunning)
		c.given("t2", api.TaskStateRejected)
		c.submit("t3", gpus(2))
		if c.state("t3") == api.TaskStateRunning {
			t.Errorf("FAULT: %v and %v run on a node with gpu=2", c.holds("t1"), c.holds("t3"))
		}
	})
}
