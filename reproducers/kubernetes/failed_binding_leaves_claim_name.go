package main

import (
	"context"
	"fmt"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
)

// A pod's binding fails on a node whose GPU comes from DRA, and succeeds on one that has a device plugin.
// Its status still names the claim of the first attempt, which the scheduler has deleted.
func failedBindingLeavesClaimName() (bool, string) {
	client := podBesideDevice()
	bound, nodes := make(chan *v1.Pod), v1.SchemeGroupVersion.WithResource("nodes")
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		if action.(clienttesting.CreateAction).GetObject().(*v1.Binding).Target.Name == "n2" {
			bound <- bind(client, action)
			return true, nil, nil
		}
		// So that the next attempt is sure to choose the other node.
		cordoned, other := namedNode("n1", "1Gi"), namedNode("n2", "1Gi")
		cordoned.Spec.Unschedulable, other.Status.Allocatable[gpu] = true, resource.MustParse("1")
		for _, err := range []error{client.Tracker().Update(nodes, cordoned, ""), client.Tracker().Add(other)} {
			if err != nil {
				panic(err)
			}
		}
		return true, nil, apierrors.NewTimeoutError("no answer", 0)
	})
	startScheduler(client)
	status := (<-bound).Status.ExtendedResourceClaimStatus
	if status == nil {
		return false, "the pod on n2 names no claim"
	}
	_, err := client.ResourceV1().ResourceClaims("default").Get(context.Background(), status.ResourceClaimName, metav1.GetOptions{})
	seen := fmt.Sprintf("the pod on n2 names a claim, and the kubelet's request for it gives: %v; %s", err, creating(gpuPod("a")))
	return apierrors.IsNotFound(err), seen
}
