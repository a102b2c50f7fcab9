package main

import (
	"errors"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// A pod that fills a node is bound, but the request times out while the watch of pods lags. The scheduler
// forgets the pod, and binds a second one there.
func lostReplyFreesTheRoom() (bool, string) {
	answered, lost := podsBound(nil), podsBound(apierrors.NewTimeoutError("no answer", 0))
	seen := fmt.Sprintf("pods of 1Gi bound to a node of 1Gi after a reply: %d, after a timeout: %d; %s", answered, lost, creating(pod("a", "1Gi")))
	return answered == 1 && lost == 2, seen
}

func podsBound(firstReply error) int {
	client := fake.NewSimpleClientset(namedNode("n1", "1Gi"), pod("a", "1Gi"), pod("b", "1Gi"))
	client.PrependWatchReactor("pods", clienttesting.DefaultWatchReactor(watch.NewFake(), nil))
	bound := map[string]bool{}
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		name := action.(clienttesting.CreateAction).GetObject().(*v1.Binding).Name
		if bound[name] {
			return true, nil, apierrors.NewConflict(v1.Resource("pods/binding"), name, errors.New("already assigned"))
		}
		if bound[name] = true; len(bound) == 1 {
			return true, nil, firstReply
		}
		return true, nil, nil
	})
	startScheduler(client)
	time.Sleep(4 * time.Second)
	client.Lock()
	defer client.Unlock()
	return len(bound)
}
