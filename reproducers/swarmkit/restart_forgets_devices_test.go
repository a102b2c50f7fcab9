package swarmkit

import (
	"slices"
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestRestartForgetsDevices(t *testing.T) {
	withCluster(t, namedGPUs("A", "B"), func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(1))
		c.submit("t2", gpus(1))
		c.report("t1", api.TaskStateCompleted)

		c.restart()
		c.submit("t3", gpus(1))
		c.given("t2", api.TaskStateRunning)
		c.given("t3", api.TaskStateRunning)
		if slices.Equal(c.holds("t2"), c.holds("t3")) {
			t.Errorf("FAULT: t2 and t3 both run with %v", c.holds("t2"))
		}
	})
}
