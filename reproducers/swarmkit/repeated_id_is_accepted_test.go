package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/api/genericresource"
)

func TestRepeatedIdIsAccepted(t *testing.T) {
	parsed, err := genericresource.Parse([]string{"gpu=A", "gpu=A"})
	if err != nil {
		return
	}
	withCluster(t, &api.Resources{Generic: parsed}, func(t *testing.T, c *cluster) {
		c.submit("t1", gpus(2))
		if c.state("t1") == api.TaskStateRunning {
			t.Errorf("FAULT: a task that reserved two GPUs runs with %v", c.holds("t1"))
		}
	})
}
