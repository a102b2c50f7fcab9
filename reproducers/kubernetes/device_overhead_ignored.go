package main

import (
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// A pod asks for one GPU in a container and one as overhead. The scheduler chooses a node that has one
// through DRA, and claims one. Where a device plugin counts the GPUs, the same pod needs two.
func deviceOverheadIgnored() (bool, string) {
	one := v1.ResourceList{gpu: resource.MustParse("1")}
	greedy := pod("greedy", "0")
	greedy.Spec.Containers[0].Resources = v1.ResourceRequirements{Requests: one, Limits: one}
	greedy.Spec.Overhead = one
	machine := namedNode("n1", "1Gi")
	class, slice := oneDevice(gpu)
	claim := claimWritten(fake.NewSimpleClientset(machine, class, slice, greedy))
	if claim == nil {
		return false, "the pod stayed pending"
	}
	var claimed int64
	for _, request := range claim.Spec.Devices.Requests {
		claimed += request.Exactly.Count
	}
	charged := node("1Gi", greedy).Requested.ScalarResources[gpu]
	return claimed < charged, fmt.Sprintf("it needs %d and claims %d; %s", charged, claimed, creating(greedy))
}

// claimWritten runs kube-scheduler until it writes a claim, which it does once it has chosen a node.
func claimWritten(client *fake.Clientset) *resourceapi.ResourceClaim {
	written := make(chan runtime.Object)
	client.PrependReactor("create", "resourceclaims", func(action clienttesting.Action) (bool, runtime.Object, error) {
		written <- action.(clienttesting.CreateAction).GetObject()
		select {}
	})
	startScheduler(client)
	select {
	case claim := <-written:
		return claim.(*resourceapi.ResourceClaim)
	case <-time.After(time.Minute):
		return nil
	}
}
