package main

import (
	"context"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// schedulersClient is the API as the scheduler sees it. The only pods that it deletes are its victims.
type schedulersClient struct {
	*fake.Clientset
	cluster *cluster
}

type schedulersCore struct {
	corev1client.CoreV1Interface
	cluster *cluster
}

type schedulersPods struct {
	corev1client.PodInterface
	cluster *cluster
}

func (s schedulersClient) CoreV1() corev1client.CoreV1Interface {
	return schedulersCore{s.Clientset.CoreV1(), s.cluster}
}

func (s schedulersCore) Pods(namespace string) corev1client.PodInterface {
	return schedulersPods{s.CoreV1Interface.Pods(namespace), s.cluster}
}

// Delete takes time, so the scheduler goes on between one victim and the next, as it does in a cluster.
func (s schedulersPods) Delete(ctx context.Context, name string, _ metav1.DeleteOptions) error {
	time.Sleep(deletionTime)
	victim, err := s.Get(ctx, name, metav1.GetOptions{})
	if err == nil {
		s.cluster.replace(victim)
	}
	return err
}

// replace ends a victim, and makes a pod like it under a new name, as a Job's controller would.
func (c *cluster) replace(victim *v1.Pod) {
	task := c.names[victim.Name]
	c.preempted = append(c.preempted, task)
	var shares []resourceapi.DeviceRequest
	for _, own := range victim.Spec.ResourceClaims {
		shares = must(c.claims().Get(ctx, *own.ResourceClaimName, metav1.GetOptions{})).Spec.Devices.Requests
	}
	check(c.pods().Delete(ctx, victim.Name, metav1.DeleteOptions{}))

	name := fmt.Sprintf("%s.%s", c.legal(task), victim.ResourceVersion)
	pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: victim.Namespace, UID: types.UID(name)}, Spec: victim.Spec}
	pod.Spec.NodeName = ""
	c.createPod(task, pod, shares)
	c.collectClaims(victim.Name)
}

func (c *cluster) Preempted() (tasks []string) {
	tasks, c.preempted = c.preempted, nil
	return tasks
}
