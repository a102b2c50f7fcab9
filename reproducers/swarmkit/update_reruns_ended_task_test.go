package swarmkit

import (
	"testing"
	"time"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state/store"
	"github.com/moby/swarmkit/v2/protobuf/ptypes"
)

// rerunsAfter replaces a service's task, ends both in the given order, and updates the service with no change.
func rerunsAfter(t *testing.T, order ...string) (reruns bool) {
	withCluster(t, cpus(2), func(t *testing.T, c *cluster) {
		update := func(force uint64) {
			c.change(func(tx store.Tx) error {
				service := store.GetService(tx, "once")
				service.Spec.Task.ForceUpdate, service.UpdateStatus = force, nil
				service.SpecVersion.Index++
				return store.UpdateService(tx, service)
			})
		}
		c.orchestrate()
		ids := map[string]string{"old": c.create("once", cpus(1), false)}
		update(1) // The updater waits a minute for the old task, and then starts the new one beside it.
		for _, task := range c.tasksOf("once") {
			if task.ID != ids["old"] {
				ids["new"] = task.ID
			}
		}
		c.report(ids["new"], api.TaskStatePending)
		c.given(ids["new"], api.TaskStateAssigned)
		c.report(ids["new"], api.TaskStateRunning)
		ends := map[string]api.TaskState{"old": api.TaskStateShutdown, "new": api.TaskStateCompleted}
		for _, which := range order {
			c.change(func(tx store.Tx) error {
				task := store.GetTask(tx, ids[which])
				task.Status = api.TaskStatus{State: ends[which], AppliedAt: ptypes.MustTimestampProto(time.Now())}
				return store.UpdateTask(tx, task)
			})
		}
		update(1)
		reruns = len(c.tasksOf("once")) > 2
	})
	return reruns
}

func TestUpdateRerunsEndedTask(t *testing.T) {
	if rerunsAfter(t, "old", "new") {
		t.Fatal("set-up: it also runs again when the old task stops first")
	}
	if rerunsAfter(t, "new", "old") {
		t.Error("FAULT: an update that changes nothing runs a completed task again, under the restart policy none")
	}
}
