package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestEnforcerStopsEarly(t *testing.T) {
	withCluster(t, namedGPUs("A", "B"), func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(1))
		c.submit("t2", gpus(1))

		c.describe(namedGPUs())
		c.given("t1", api.TaskStateRejected)
		if c.state("t2") == api.TaskStateRunning {
			t.Errorf("FAULT: t2 still runs with %v on a node with no GPU", c.holds("t2"))
		}
	})
}
