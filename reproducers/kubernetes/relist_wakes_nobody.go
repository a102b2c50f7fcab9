package main

import (
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// A pod is bound and deleted while the watch of pods is broken. The new list frees its room, but the pod that
// waits for that room is not tried again.
func relistWakesNobody() (bool, string) {
	heard, missed := successorIsBound(true), successorIsBound(false)
	seen := fmt.Sprintf("the next pod is bound if the watch broke after the binding: %t, before it: %t; %s", heard, missed, creating(pod("a", "1Gi")))
	return heard && !missed, seen
}

func successorIsBound(hearsOfBinding bool) bool {
	client := fake.NewSimpleClientset(namedNode("n1", "1Gi"), pod("a", "1Gi"), pod("b", "1Gi"))
	watches := make(chan *watch.FakeWatcher, 2)
	client.PrependWatchReactor("pods", func(clienttesting.Action) (bool, watch.Interface, error) {
		opened := watch.NewFake()
		watches <- opened
		return true, opened, nil
	})
	bound := make(chan *v1.Pod, 2)
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		bound <- bind(client, action)
		return true, nil, nil
	})
	startScheduler(client)
	first, broken := <-bound, <-watches
	if hearsOfBinding {
		broken.Modify(first)
	}
	time.Sleep(time.Second) // The other pod is found not to fit.
	if err := client.Tracker().Delete(v1.SchemeGroupVersion.WithResource("pods"), first.Namespace, first.Name); err != nil {
		panic(err)
	}
	broken.Error(&apierrors.NewResourceExpired("too old resource version").ErrStatus)
	<-watches
	select {
	case <-bound:
		return true
	case <-time.After(12 * time.Second): // longer than the longest back-off
		return false
	}
}
