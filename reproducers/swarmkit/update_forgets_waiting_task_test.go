package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

func TestUpdateForgetsWaitingTask(t *testing.T) {
	withCluster(t, cpus(1), func(t *testing.T, c *cluster) {
		c.orchestrate()
		web := c.create("web", cpus(2), false)
		c.change(func(tx store.Tx) error { // `docker service update --label-add`
			service := store.GetService(tx, "web")
			service.Spec.Annotations.Labels = map[string]string{"team": "a"}
			service.SpecVersion.Index++
			return store.UpdateService(tx, service)
		})
		c.describe(cpus(1)) // Anything that wakes the scheduler while the task does not fit.
		c.given(web, api.TaskStatePending)

		c.describe(cpus(2))
		if c.state(web) == api.TaskStatePending {
			t.Errorf("FAULT: the task, whose desired state is %v, waits beside an idle node", c.task(web).DesiredState)
		}
	})
}
