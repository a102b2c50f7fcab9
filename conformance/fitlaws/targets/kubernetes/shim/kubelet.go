package main

import (
	"fmt"
	"os"
	"slices"

	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/kubelet/allocation"
)

const kubeletArgument = "kubelet"

// kubelet is the system of the target kubernetes-kubelet: a real allocation manager, called in the order of
// HandlePodAdditions, HandlePodUpdates and HandlePodRemoves in pkg/kubelet/kubelet.go.
type kubelet struct {
	names
	checkpoints string
	manager     allocation.Manager
	current     *v1.Node
	admitted    []*v1.Pod
	waiting     []*v1.Pod // offered after each event
	rejections  int
}

func serveKubelet(dialectFile string) {
	shimkit.Adapter{
		Name:    "kubernetes-kubelet",
		Version: shimkit.ModuleVersion("k8s.io/kubernetes"),
		Dialect: must(os.ReadFile(dialectFile)),
		Cases:   map[string]int{"history": 300},
		NewSystem: func() (shimkit.System, error) {
			k := &kubelet{names: names{}, checkpoints: must(os.MkdirTemp("", "fitlaws-kubelet-"))}
			return k, k.OnRestart()
		},
	}.Main()
}

func (k *kubelet) Close() error { return os.RemoveAll(k.checkpoints) }

// OnNode restarts the kubelet, which reads its capacity and reservation only as it starts.
func (k *kubelet) OnNode(node shimkit.Node) error {
	k.current = must(k.node(node))
	return k.OnRestart()
}

func (k *kubelet) OnRestart() error {
	k.admitted, k.waiting = nil, append(k.admitted, k.waiting...)
	k.manager = newAllocationManager(k)
	return nil
}

func (k *kubelet) OnSubmit(task shimkit.Task) error {
	k.waiting = append(k.waiting, k.pod(task))
	return nil
}

func (k *kubelet) OnFinish(task string) error {
	isIt := hasName(k.legal(task))
	if at := slices.IndexFunc(k.admitted, isIt); at >= 0 {
		k.manager.RemovePod(klog.Background(), k.admitted[at].UID)
	}
	k.admitted, k.waiting = slices.DeleteFunc(k.admitted, isIt), slices.DeleteFunc(k.waiting, isIt)
	return nil
}

// OnResize asks for the old size again if the new one is deferred, as a history's resize does not wait for room.
func (k *kubelet) OnResize(task string, reservation shimkit.Counts) error {
	resized := k.pod(shimkit.Task{ID: task, Reservation: reservation})
	if at := slices.IndexFunc(k.waiting, hasName(resized.Name)); at >= 0 {
		k.waiting[at].Spec = resized.Spec
	} else if at := slices.IndexFunc(k.admitted, hasName(resized.Name)); at >= 0 {
		resized.UID = k.admitted[at].UID
		k.admitted[at] = resized
		tryResize(k.manager, resized.UID)
		if allocated, deferred := k.manager.UpdatePodFromAllocation(resized); deferred {
			k.admitted[at] = allocated
		}
	}
	return nil
}

func (k *kubelet) Observe() (shimkit.Observation, error) {
	k.waiting = slices.DeleteFunc(k.waiting, k.admit)
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, pod := range k.manager.GetAllocatedPods() {
		seen.Running[k.names[pod.Name]] = shimkit.Placement{Node: k.names[k.current.Name], Assignment: k.requests(pod)}
	}
	for _, pod := range k.waiting {
		seen.Pending = append(seen.Pending, k.names[pod.Name])
	}
	return seen, nil
}

func (k *kubelet) admit(pod *v1.Pod) (ok bool) {
	if k.current == nil {
		return false
	}
	if ok, _, _ = k.manager.AddPod(ctx, k.GetActivePods(), pod); ok {
		k.admitted = append(k.admitted, pod)
	} else {
		k.manager.RemovePod(klog.Background(), pod.UID)
		k.rejections++
		pod.UID = types.UID(fmt.Sprint("replacement.", k.rejections)) // The checkpoint may still have the old one.
	}
	return ok
}

func hasName(name string) func(*v1.Pod) bool {
	return func(pod *v1.Pod) bool { return pod.Name == name }
}
