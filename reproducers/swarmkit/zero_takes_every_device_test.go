package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestZeroTakesEveryDevice(t *testing.T) {
	withCluster(t, namedGPUs("A", "B"), func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(0))
		c.given("t1", api.TaskStateRunning)
		if held := c.holds("t1"); len(held) != 0 {
			t.Errorf("FAULT: a task that reserved gpu=0 was given %v", held)
		}
	})
}
