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

// A pod's binding fails, and its node's one device is then withdrawn. The pod is bound with that device all the same.
func failedBindingKeepsDevice() (bool, string) {
	class, slice := oneDevice(gpu)
	claim := &resourceapi.ResourceClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "own", UID: "own", ResourceVersion: "1"}}
	claim.Spec.Devices.Requests = []resourceapi.DeviceRequest{{Name: "gpu", Exactly: &resourceapi.ExactDeviceRequest{
		DeviceClassName: class.Name, AllocationMode: resourceapi.DeviceAllocationModeExactCount, Count: 1,
	}}}
	wanting := pod("a", "1Gi")
	wanting.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimName: &claim.Name}}
	client := fake.NewSimpleClientset(namedNode("n1", "1Gi"), class, slice, claim, wanting)
	version := 1
	client.PrependReactor("update", "resourceclaims", func(action clienttesting.Action) (bool, runtime.Object, error) {
		version++
		action.(clienttesting.UpdateAction).GetObject().(*resourceapi.ResourceClaim).ResourceVersion = fmt.Sprint(version)
		return false, nil, nil
	})
	attempts := 0
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		if attempts++; attempts > 1 {
			return true, bind(client, action), nil
		}
		if err := client.Tracker().Delete(resourceapi.SchemeGroupVersion.WithResource("resourceslices"), "", slice.Name); err != nil {
			panic(err)
		}
		takeTime(client, time.Minute)
		return true, nil, apierrors.NewTimeoutError("no answer", 0)
	})
	startScheduler(client)
	time.Sleep(2 * time.Minute)
	claim, err := client.ResourceV1().ResourceClaims("default").Get(context.Background(), claim.Name, metav1.GetOptions{})
	if err != nil || claim.Status.Allocation == nil {
		return false, fmt.Sprintf("%d attempts to bind, and the claim has no device", attempts)
	}
	return attempts == 2, fmt.Sprintf("%d attempts to bind, the last with the withdrawn device %q; %s",
		attempts, claim.Status.Allocation.Devices.Results[0].Device, creating(wanting))
}
