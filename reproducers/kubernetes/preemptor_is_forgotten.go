package main

import (
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/ptr"
)

// A pod preempts the two that fill a node. If they are gone before the scheduler's request to evict them
// arrives, it is not tried again, and waits beside the empty node.
func preemptorIsForgotten() (bool, string) {
	urgent := pod("urgent", "2Gi")
	urgent.Spec.Priority = ptr.To[int32](1)
	evicted, gone := isBound(urgent, false), isBound(urgent, true)
	seen := fmt.Sprintf("bound after evicting its victims: %t, after they left first: %t; %s", evicted, gone, creating(urgent))
	return evicted && !gone, seen
}

func isBound(preemptor *v1.Pod, victimsLeaveFirst bool) bool {
	a, b := pod("a", "1Gi"), pod("b", "1Gi")
	a.Spec.NodeName, b.Spec.NodeName = "n1", "n1"
	client := fake.NewSimpleClientset(namedNode("n1", "2Gi"), a, b, preemptor)
	// An eviction begins with a patch of the victim's status.
	left := []*v1.Pod{a, b}
	client.PrependReactor("patch", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		if action.(clienttesting.PatchAction).GetName() == preemptor.Name {
			return false, nil, nil
		}
		if victimsLeaveFirst {
			for _, victim := range left {
				if err := client.Tracker().Delete(action.GetResource(), victim.Namespace, victim.Name); err != nil {
					panic(err)
				}
			}
			left = nil
		}
		// Any news reaches the scheduler before the answer does. An instant answer would leave both outcomes to a race.
		takeTime(client, time.Second)
		return false, nil, nil
	})
	bound := make(chan struct{})
	client.PrependReactor("create", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
		close(bound)
		takeTime(client, time.Hour)
		return true, nil, nil
	})
	startScheduler(client)
	select {
	case <-bound:
		return true
	case <-time.After(15 * time.Second): // longer than the longest back-off
		return false
	}
}
