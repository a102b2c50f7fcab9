package main

import (
	"context"
	"math/rand"
	"strings"
	"testing"

	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/events"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/profile"
)

var ctx = context.Background()

// cluster is a whole kube-scheduler with its default profile, and the API that it watches. Events are writes
// to the API and observations are reads from it, so the adapter itself holds no state but names.
type cluster struct {
	names
	api  kubernetes.Interface
	stop func()
}

func history(t *testing.T, steps []shimkit.Event) (observations []shimkit.Observation, err error) {
	rand.Seed(1)
	err = inBubble(t, func() error {
		c := &cluster{names: names{}, api: newAPI()}
		c.start()
		defer func() { c.stop() }()
		for _, event := range steps {
			c.apply(event)
			settle()
			observations = append(observations, c.observe())
		}
		return nil
	})
	return observations, err
}

// start follows the order of cmd/kube-scheduler's Run.
func (c *cluster) start() {
	running, cancel := context.WithCancel(ctx)
	factory := informers.NewSharedInformerFactory(c.api, 0)
	broadcaster := events.NewBroadcaster(&events.EventSinkImpl{Interface: c.api.EventsV1()})
	c.stop = func() {
		cancel()
		factory.Shutdown()
		broadcaster.Shutdown()
		settle()
	}
	recorders := profile.NewRecorderFactory(broadcaster)
	sched := must(scheduler.New(running, c.api, factory, nil, recorders,
		scheduler.WithParallelism(1), scheduler.WithPodMaxBackoffSeconds(maxBackoffSeconds)))
	factory.Start(running.Done())
	factory.WaitForCacheSync(running.Done())
	check(sched.WaitForHandlersSync(running))
	go sched.Run(running)
}

func (c *cluster) pods() corev1client.PodInterface {
	return c.api.CoreV1().Pods(metav1.NamespaceDefault)
}

func (c *cluster) apply(event shimkit.Event) {
	switch event.Kind {
	case "node":
		c.putNode(event.Node)
	case "remove":
		found(c.api.CoreV1().Nodes().Delete(ctx, c.legal(event.NodeID), metav1.DeleteOptions{}))
		c.putDevices(shimkit.Node{ID: event.NodeID})
	case "submit":
		must(c.pods().Create(ctx, c.pod(event.Task), metav1.CreateOptions{}))
	case "finish":
		c.deletePod(c.legal(event.TaskID))
	case "resize":
		pod, err := c.pods().Get(ctx, c.legal(event.TaskID), metav1.GetOptions{})
		if found(err) {
			c.setParts(&pod.Spec, shimkit.Task{Reservation: event.Reservation})
			must(c.pods().Update(ctx, pod, metav1.UpdateOptions{}))
		}
	case "restart":
		c.stop()
		c.start()
	}
}

// deletePod takes the claims that the pod owns with it, as the garbage collector would.
func (c *cluster) deletePod(name string) {
	found(c.pods().Delete(ctx, name, metav1.DeleteOptions{}))
	claims := c.api.ResourceV1().ResourceClaims(metav1.NamespaceDefault)
	for _, claim := range must(claims.List(ctx, metav1.ListOptions{})).Items {
		owner := metav1.GetControllerOf(&claim)
		if owner == nil {
			panic(shimkit.Nonsensef("the scheduler made the claim %s for no pod", claim.Name))
		}
		if owner.Name == name {
			check(claims.Delete(ctx, claim.Name, metav1.DeleteOptions{}))
		}
	}
}

func (c *cluster) observe() shimkit.Observation {
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, pod := range must(c.pods().List(ctx, metav1.ListOptions{})).Items {
		id := c.names[pod.Name]
		if pod.Spec.NodeName == "" {
			seen.Pending = append(seen.Pending, id)
		} else {
			seen.Running[id] = shimkit.Placement{Node: c.names[pod.Spec.NodeName], Assignment: c.assignment(&pod)}
		}
	}
	return seen
}

// assignment is the devices in the pod's claim, and its requests for every other kind.
func (c *cluster) assignment(pod *v1.Pod) shimkit.Resources {
	held := shimkit.Resources{}
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		held[c.kind(name)] = shimkit.Discrete(must(number(name, quantity)))
	}
	status := pod.Status.ExtendedResourceClaimStatus
	if status == nil {
		return held
	}
	claim, err := c.api.ResourceV1().ResourceClaims(pod.Namespace).Get(ctx, status.ResourceClaimName, metav1.GetOptions{})
	if !found(err) || claim.Status.Allocation == nil {
		panic(shimkit.Nonsensef("%s is bound, but its claim is gone or has no devices", c.names[pod.Name]))
	}
	for _, device := range claim.Status.Allocation.Devices.Results {
		kind := c.names[strings.TrimSuffix(device.Driver, "."+domain)]
		held[kind] = shimkit.Named(append(held[kind].IDs, c.names[device.Device])...)
	}
	return held
}

// check ends the request with an adapter error: the in-memory API has no reason to fail.
func check(err error) {
	if err != nil {
		panic(shimkit.AdapterErrorf("%v", err))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// found is check, except that it answers false for an object that is not there.
func found(err error) bool {
	if apierrors.IsNotFound(err) {
		return false
	}
	check(err)
	return true
}
