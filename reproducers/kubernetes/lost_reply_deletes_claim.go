package main

import (
	"context"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// A pod with a GPU is bound, but the request times out. The scheduler deletes the claim of the bound pod.
func lostReplyDeletesClaim() (bool, string) {
	answered, lost := keepsClaim(nil), keepsClaim(apierrors.NewTimeoutError("no answer", 0))
	seen := fmt.Sprintf("the bound pod has its claim after a reply: %t, after a timeout: %t; %s", answered, lost, creating(gpuPod("a")))
	return answered && !lost, seen
}

// podBesideDevice has a node with one GPU by DRA, and a pod that asks for it. It names the claim, as an API server would.
func podBesideDevice() *fake.Clientset {
	class, slice := oneDevice(gpu)
	client := fake.NewSimpleClientset(namedNode("n1", "1Gi"), class, slice, gpuPod("a"))
	client.PrependReactor("create", "resourceclaims", func(action clienttesting.Action) (bool, runtime.Object, error) {
		claim := action.(clienttesting.CreateAction).GetObject().(*resourceapi.ResourceClaim)
		claim.Name, claim.UID, claim.ResourceVersion = "claim", "claim", "1"
		return false, nil, nil
	})
	return client
}

func keepsClaim(reply error) bool {
	client := podBesideDevice()
	bound := make(chan *v1.Pod)
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		bound <- bind(client, action)
		takeTime(client, 200*time.Millisecond) // The scheduler hears that the pod is bound before the call returns.
		return true, nil, reply
	})
	startScheduler(client)
	name := (<-bound).Status.ExtendedResourceClaimStatus.ResourceClaimName
	time.Sleep(2 * time.Second)
	_, err := client.ResourceV1().ResourceClaims("default").Get(context.Background(), name, metav1.GetOptions{})
	return err == nil
}
