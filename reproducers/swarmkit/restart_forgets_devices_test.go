package swarmkit

import (
	"fmt"
	"slices"
	"testing"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/api/genericresource"
	"github.com/moby/swarmkit/v2/manager/state/store"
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

// Tasks are charged again in no fixed order. If t2 comes first, no nic is left, and t1's whole claim fails.
func TestRestartDropsAClaimThatFails(t *testing.T) {
	withNICs := func(count int64, resources *api.Resources) *api.Resources {
		resources.Generic = append(resources.Generic, genericresource.NewDiscrete("nic", count))
		return resources
	}
	withCluster(t, withNICs(1, gpus(1)), func(t *testing.T, c *cluster) {
		c.submit("t1", withNICs(0, gpus(1)))
		c.submit("t2", withNICs(1, &api.Resources{}))
		for try := range 200 {
			c.restart()
			late := fmt.Sprint("late", try)
			c.submit(late, gpus(1))
			c.given("t1", api.TaskStateRunning)
			if c.state(late) == api.TaskStateRunning {
				t.Fatalf("FAULT: after %d restarts, two tasks run on the node's one gpu", try+1)
			}
			c.change(func(tx store.Tx) error { return store.DeleteTask(tx, late) })
		}
	})
}
