package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestFinishedTaskIsCharged(t *testing.T) {
	withCluster(t, cpus(1), func(t *testing.T, c *cluster) {
		c.submit("job", cpus(1), func(task *api.Task) { task.DesiredState = api.TaskStateCompleted })
		c.report("job", api.TaskStateCompleted)
		c.submit("web", cpus(1))
		c.given("web", api.TaskStateRunning)

		c.describe(cpus(1))
		if c.state("web") != api.TaskStateRunning {
			t.Errorf("FAULT: the only live task is %v after an update that changed nothing", c.state("web"))
		}
	})
}
