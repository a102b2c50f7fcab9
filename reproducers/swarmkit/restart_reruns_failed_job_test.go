package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api"
)

func TestRestartRerunsFailedJob(t *testing.T) {
	withCluster(t, cpus(1), func(t *testing.T, c *cluster) {
		c.orchestrate()
		c.report(c.create("job", cpus(1), true), api.TaskStateFailed)
		if count := len(c.tasksOf("job")); count != 1 {
			t.Fatalf("set-up: the job has %d tasks before the restart", count)
		}

		c.restart()
		if count := len(c.tasksOf("job")); count != 1 {
			t.Errorf("FAULT: a job whose restart policy is none has %d tasks after a change of leader", count)
		}
	})
}
