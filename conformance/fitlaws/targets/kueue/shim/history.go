package main

import (
	"context"
	"testing/synctest"
	"time"

	"fitlaws/shimkit"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const (
	// quiet outlasts the second for which Kueue batches requests to try waiting workloads again.
	quiet = 1100 * time.Millisecond
	// patience is how long Kueue may go on writing after one event.
	patience = 2 * time.Minute
)

var ctx = context.Background()

// cluster is Kueue and the API that it watches. Events are writes to the API, and observations are reads.
type cluster struct {
	names
	api       *api
	kueue     *process
	jobs      []*job
	preempted []string
}

func newCluster() (shimkit.Scheduler, error) {
	c := &cluster{names: names{}, api: newAPI()}
	check(c.api.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	check(c.api.Create(ctx, &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: flavor}}))
	check(c.api.Create(ctx, &kueue.Cohort{ObjectMeta: metav1.ObjectMeta{Name: rootCohort}}))
	c.kueue = start(c.api)
	return c, nil
}

func (c *cluster) Close() { c.kueue.stop() }

func (c *cluster) OnNode(shimkit.NodeSpec) error {
	return shimkit.AdapterErrorf("Kueue places nothing on nodes")
}

func (c *cluster) OnRestart() error {
	c.kueue.stop()
	c.kueue = start(c.api)
	return nil
}

func (c *cluster) Observe() (shimkit.Observation, error) {
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	if err := c.settle(); err != nil {
		return seen, err
	}
	for _, job := range c.jobs {
		c.observe(job, &seen)
	}
	return seen, nil
}

// settle stops the jobs that Kueue evicts, until it has written nothing for a while.
func (c *cluster) settle() error {
	for began := time.Now(); time.Since(began) < patience; {
		synctest.Wait()
		for _, job := range c.jobs {
			c.stopIfEvicted(job)
		}
		if shimkit.Restless(c.preempted) {
			return nil
		}
		select {
		case <-c.api.written:
		case <-time.After(quiet):
			return nil
		}
	}
	return shimkit.Nonsensef("Kueue never stops writing to the API")
}

func (c *cluster) Preempted() (tasks []string) {
	tasks, c.preempted = c.preempted, nil
	return tasks
}
