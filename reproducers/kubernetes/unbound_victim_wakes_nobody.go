package main

import (
	"fmt"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/ptr"
)

// A pod preempts one whose GPU is still being claimed. The scheduler cancels that binding, and then evicts the
// same victim again through the API. If the victim gives up the node before that deletion takes effect, the
// preemptor is not tried again. No request fails: some only take time.
func unboundVictimWakesNobody() (bool, string) {
	urgent := pod("urgent", "1Gi")
	urgent.Spec.Priority = ptr.To[int32](1)
	quick, slow := replacesUnboundVictim(urgent, 0), replacesUnboundVictim(urgent, 2*time.Second)
	seen := fmt.Sprintf("bound after a quick eviction: %t, after a slow one: %t; %s", quick, slow, creating(urgent))
	return quick && !slow, seen
}

func replacesUnboundVictim(preemptor *v1.Pod, evictionTime time.Duration) bool {
	victim := gpuPod("victim")
	class, slice := oneDevice(gpu)
	client := fake.NewSimpleClientset(namedNode("n1", "1Gi"), class, slice, victim)

	delay := func(verb, kind string, duration time.Duration) {
		client.PrependReactor(verb, kind, func(clienttesting.Action) (bool, runtime.Object, error) {
			takeTime(client, duration)
			return false, nil, nil
		})
	}
	delay("*", "resourceclaims", 300*time.Millisecond)
	delay("patch", "pods", 10*time.Millisecond)
	delay("delete", "pods", evictionTime)

	var arrival sync.Once
	client.PrependReactor("create", "resourceclaims", func(action clienttesting.Action) (bool, runtime.Object, error) {
		claim := action.(clienttesting.CreateAction).GetObject().(*resourceapi.ResourceClaim)
		claim.Name, claim.UID, claim.ResourceVersion = "claim", "claim", "1"
		arrival.Do(func() {
			if err := client.Tracker().Add(preemptor); err != nil {
				panic(err)
			}
		})
		return false, nil, nil
	})
	bound := make(chan string)
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		bound <- action.(clienttesting.CreateAction).GetObject().(*v1.Binding).Name
		select {}
	})
	startScheduler(client)
	select {
	case name := <-bound:
		return name == preemptor.Name
	case <-time.After(20 * time.Second): // longer than the eviction and the longest back-off
		return false
	}
}
