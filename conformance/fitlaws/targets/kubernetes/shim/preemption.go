package main

import (
	"context"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Delete is for victims only. It takes time, so the scheduler goes on between one and the next, as it does in a
// cluster. A victim that was cancelled keeps its grace period, and one that has failed is not replaced.
func (s schedulersPods) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	time.Sleep(deletionTime)
	victim, err := s.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err != nil || victim.DeletionTimestamp != nil:
		return err
	case victim.Status.Phase == v1.PodFailed:
		return s.PodInterface.Delete(ctx, name, options)
	}
	return s.process.cluster.replace(victim)
}

// replace ends a victim, and makes a pod like it under a new name, as a Job's controller would. It fails if
// another preemptor has just done so.
func (c *cluster) replace(victim *v1.Pod) error {
	task := c.names[victim.Name]
	var shares []resourceapi.DeviceRequest
	for _, own := range victim.Spec.ResourceClaims {
		shares = must(c.claims().Get(ctx, *own.ResourceClaimName, metav1.GetOptions{})).Spec.Devices.Requests
	}
	if err := c.pods().Delete(ctx, victim.Name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	c.preempted = append(c.preempted, task)

	name := fmt.Sprintf("%s.%s", c.legal(task), victim.ResourceVersion)
	pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: victim.Namespace, UID: types.UID(name)}, Spec: victim.Spec}
	pod.Spec.NodeName = ""
	c.createPod(task, pod, shares)
	c.collectClaims(victim.Name)
	return nil
}

func (c *cluster) Preempted() (tasks []string) {
	tasks, c.preempted = c.preempted, nil
	return tasks
}
