package main

import (
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (c *cluster) OnFinish(task string) error {
	if found(c.pods().Delete(ctx, c.podOf[task], metav1.DeleteOptions{})) {
		c.collectClaims(c.podOf[task])
	}
	return nil
}

// OnCancel is a graceful deletion. The API server grants no grace to a pod that does not run.
func (c *cluster) OnCancel(task string) error {
	pod := c.running(task)
	if pod == nil {
		return c.OnFinish(task)
	}
	if pod.DeletionTimestamp == nil {
		const grace = v1.DefaultTerminationGracePeriodSeconds
		pod.DeletionTimestamp = &metav1.Time{Time: time.Now().Add(grace * time.Second)}
		pod.DeletionGracePeriodSeconds = new(int64(grace))
		must(c.pods().Update(ctx, pod, metav1.UpdateOptions{}))
	}
	return nil
}

// OnFail leaves the pod in the API, as a Job does.
func (c *cluster) OnFail(task string) error {
	pod := c.running(task)
	if pod == nil {
		return c.OnFinish(task)
	}
	pod.Status.Phase = v1.PodFailed
	must(c.pods().UpdateStatus(ctx, pod, metav1.UpdateOptions{}))
	c.collectClaims(pod.Name)
	return nil
}

// running is the task's pod, if that is bound and has not failed.
func (c *cluster) running(task string) *v1.Pod {
	pod, err := c.pods().Get(ctx, c.podOf[task], metav1.GetOptions{})
	if !found(err) || pod.Spec.NodeName == "" || pod.Status.Phase == v1.PodFailed {
		return nil
	}
	return pod
}

// collectClaims deletes those of a pod that has ended, as the controllers would: some time later, so that the
// scheduler hears of the pod first.
func (c *cluster) collectClaims(name string) {
	time.AfterFunc(deletionTime, func() {
		for _, claim := range must(c.claims().List(ctx, metav1.ListOptions{})).Items {
			if owner := metav1.GetControllerOf(&claim); owner != nil && owner.Name == name {
				found(c.claims().Delete(ctx, claim.Name, metav1.DeleteOptions{}))
			}
		}
	})
}

// collectOrphans deletes the claims that a scheduler made for pods that had gone, and did not live to take back.
func (c *cluster) collectOrphans() {
	for _, claim := range must(c.claims().List(ctx, metav1.ListOptions{})).Items {
		if owner := metav1.GetControllerOf(&claim); owner != nil && c.store.pods[owner.Name] == nil {
			check(c.claims().Delete(ctx, claim.Name, metav1.DeleteOptions{}))
		}
	}
}
