package main

import (
	"context"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/events"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/profile"
)

var ctx = context.Background()

// cluster is a whole kube-scheduler with its default profile, and the API that it watches. Events are writes
// to the API and observations are reads from it.
type cluster struct {
	names
	api       *fake.Clientset
	scheduler *scheduler.Scheduler
	stop      func()
	shared    map[string]resourceapi.QualifiedName // kind → the capacity by which its devices are shared
	podOf     map[string]string                    // task → the name of its latest pod
	preempted []string
}

func history(t *testing.T, adapter shimkit.Adapter, steps []shimkit.Step) (observations any, err error) {
	rand.Seed(1)
	// This gate is off by default, and changes how every pod is queued and preempted.
	setGate("GenericWorkload", slices.ContainsFunc(steps, func(step shimkit.Step) bool { return step.Kind == "gang" }))
	err = inBubble(t, func() (err error) {
		observations, err = adapter.Play(steps, func() (shimkit.Scheduler, error) {
			c := &cluster{names: names{}, api: newAPI(), shared: sharedKinds(steps), podOf: map[string]string{}}
			c.start()
			return c, nil
		})
		return err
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
		pass(patience)
	}
	recorders := profile.NewRecorderFactory(broadcaster)
	c.scheduler = must(scheduler.New(running, schedulersClient{c.api, c}, factory, nil, recorders,
		scheduler.WithParallelism(1), scheduler.WithPodMaxBackoffSeconds(maxBackoffSeconds)))
	factory.Start(running.Done())
	factory.WaitForCacheSync(running.Done())
	check(c.scheduler.WaitForHandlersSync(running))
	go c.scheduler.Run(running)
}

func (c *cluster) Close() { c.stop() }

func (c *cluster) OnRestart() error {
	c.stop()
	c.start()
	return nil
}

// Observe lets time pass until nothing more is preempted. A pod that the scheduler has parked as
// unschedulable stays so until the next event; any other without a node may be waiting for a timer.
func (c *cluster) Observe() (shimkit.Observation, error) {
	for {
		before := len(c.preempted)
		pass(moment)
		seen := c.observe()
		if len(c.preempted) == before && len(seen.Pending) != len(c.scheduler.SchedulingQueue.UnschedulablePods()) {
			pass(patience)
			seen = c.observe()
		}
		if len(c.preempted) == before || shimkit.Restless(c.preempted) {
			return seen, nil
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

// assignment is the devices in the pod's claims, and its requests for every other kind.
func (c *cluster) assignment(pod *v1.Pod) shimkit.Resources {
	held := shimkit.Resources{}
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		held[c.kind(name)] = shimkit.Discrete(must(number(name, quantity)))
	}
	var claims []string
	for _, share := range pod.Spec.ResourceClaims {
		claims = append(claims, *share.ResourceClaimName)
	}
	if status := pod.Status.ExtendedResourceClaimStatus; status != nil {
		claims = append(claims, status.ResourceClaimName)
	}
	for _, name := range claims {
		claim, err := c.claims().Get(ctx, name, metav1.GetOptions{})
		if !found(err) || claim.Status.Allocation == nil {
			panic(shimkit.Nonsensef("%s is bound, but its claim is gone or has no devices", c.names[pod.Name]))
		}
		for _, device := range claim.Status.Allocation.Devices.Results {
			kind := c.names[strings.TrimSuffix(device.Driver, "."+domain)]
			held[kind] = shimkit.Named(append(held[kind].IDs, c.names[device.Device])...)
		}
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
