package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

func TestDrainKeepsJobs(t *testing.T) {
	withCluster(t, cpus(2), func(t *testing.T, c *cluster) {
		c.orchestrate()
		web, job := c.create("web", cpus(1), false), c.create("job", cpus(1), true)
		c.given(job, api.TaskStateRunning)

		c.change(func(tx store.Tx) error {
			node := store.GetNode(tx, "node")
			node.Spec.Availability = api.NodeAvailabilityDrain
			return store.UpdateNode(tx, node)
		})
		if c.task(web).DesiredState != api.TaskStateShutdown {
			t.Fatal("set-up: the service's task is not told to stop either")
		}
		if task := c.task(job); task.Status.State == api.TaskStateRunning && task.DesiredState < api.TaskStateShutdown {
			t.Errorf("FAULT: the job's task runs on a drained node, with the desired state %v", task.DesiredState)
		}
	})
}
