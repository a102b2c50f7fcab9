package main

import (
	"context"
	"reflect"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/kubelet/allocation"
	"k8s.io/kubernetes/pkg/kubelet/config"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
	kubepod "k8s.io/kubernetes/pkg/kubelet/pod"
	"k8s.io/kubernetes/pkg/kubelet/status"
)

// newAllocationManager gives it the one admit handler that looks at amounts. From v1.38 it takes an object in
// place of three functions.
func newAllocationManager(k *kubelet) allocation.Manager {
	pods := []any{k.SyncPodNow, k.GetActivePods, k.GetPodByUID}
	if reflect.TypeOf(allocation.NewManager).In(2).Kind() == reflect.Interface {
		pods = []any{k}
	}
	ready := config.NewSourcesReady(func(sets.Set[string]) bool { return true })
	statuses := call(status.NewManager, nil, kubepod.NewBasicPodManager()).Interface() // It looks up pods only for metrics.
	arguments := slices.Concat([]any{k.checkpoints, statuses}, pods, []any{ready, &record.FakeRecorder{}})
	manager := call(allocation.NewManager, arguments...).Interface().(allocation.Manager)
	manager.AddPodAdmitHandlers(lifecycle.PodAdmitHandlers{predicate(k.current)})
	return manager
}

func tryResize(manager any, pod types.UID) {
	type resizes interface {
		PushPendingResize(klog.Logger, types.UID)
		RetryPendingResizes(context.Context, string)
	}
	type allocations interface { // from v1.38
		PushPendingAllocation(klog.Logger, types.UID)
		RetryPendingAllocations(context.Context, string)
	}
	if old, ok := manager.(resizes); ok {
		old.PushPendingResize(klog.Background(), pod)
		old.RetryPendingResizes(ctx, allocation.TriggerReasonPodUpdated)
	} else {
		manager.(allocations).PushPendingAllocation(klog.Background(), pod)
		manager.(allocations).RetryPendingAllocations(ctx, allocation.TriggerReasonPodUpdated)
	}
}

func (k *kubelet) GetActivePods() []*v1.Pod { return slices.Clone(k.admitted) }

func (k *kubelet) GetPodByUID(uid types.UID) (*v1.Pod, bool) {
	if at := slices.IndexFunc(k.admitted, func(pod *v1.Pod) bool { return pod.UID == uid }); at >= 0 {
		return k.admitted[at], true
	}
	return nil, false
}

func (k *kubelet) IsPodTerminatingOrTerminal(*v1.Pod) bool { return false }

func (k *kubelet) SyncPodNow(context.Context, *v1.Pod) {}
