package main

import (
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// Two pods want the one GPU. The first is deleted while the scheduler waits to hear of the claim that it made
// for it, and the claim is collected. The scheduler holds the GPU for two minutes, and then wakes nobody.
func abandonedDevicesWakeNobody() (bool, string) {
	prompt, late := successorWaits(0), successorWaits(300*time.Millisecond)
	seen := fmt.Sprintf("the next pod waits %v if claims are heard of at once, and %v if 0.3 s late; %s", prompt, late, creating(gpuPod("a")))
	return prompt < 15*time.Second && late >= 5*time.Minute, seen
}

func successorWaits(lag time.Duration) time.Duration {
	pods, claims := v1.SchemeGroupVersion.WithResource("pods"), resourceapi.SchemeGroupVersion.WithResource("resourceclaims")
	class, slice := oneDevice(gpu)
	client := fake.NewSimpleClientset(namedNode("n1", "2Gi"), class, slice, gpuPod("a"), gpuPod("b"))
	client.PrependWatchReactor("resourceclaims", func(clienttesting.Action) (bool, watch.Interface, error) {
		prompt, err := client.Tracker().Watch(claims, "")
		late := make(chan watch.Event)
		go func() {
			for event := range prompt.ResultChan() {
				if event.Type == watch.Added {
					time.Sleep(lag)
				}
				late <- event
			}
		}()
		return true, watch.NewProxyWatcher(late), err
	})
	version, owners := 0, make(chan string, 2)
	client.PrependReactor("*", "resourceclaims", func(action clienttesting.Action) (bool, runtime.Object, error) {
		if write, ok := action.(clienttesting.CreateAction); ok {
			version++
			claim := write.GetObject().(*resourceapi.ResourceClaim)
			owner := claim.OwnerReferences[0]
			claim.Name, claim.UID, claim.ResourceVersion = owner.Name, owner.UID, fmt.Sprint(version)
			if action.GetVerb() == "create" {
				owners <- owner.Name
			}
			takeTime(client, 10*time.Millisecond)
		}
		return false, nil, nil
	})
	first, bound := "", make(chan struct{})
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		takeTime(client, 200*time.Millisecond)
		if action.(clienttesting.CreateAction).GetObject().(*v1.Binding).Name == first {
			return true, nil, apierrors.NewNotFound(pods.GroupResource(), first)
		}
		close(bound)
		return true, nil, nil
	})
	startScheduler(client)
	first = <-owners
	time.Sleep(100 * time.Millisecond)
	deleted := time.Now()
	if client.Tracker().Delete(pods, "default", first) != nil || client.Tracker().Delete(claims, "default", first) != nil {
		panic("the first pod or its claim is not there")
	}
	<-bound
	return time.Since(deleted).Round(time.Second)
}
