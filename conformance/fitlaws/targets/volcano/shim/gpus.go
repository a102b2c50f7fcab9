package main

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"fitlaws/shimkit"
)

const gpuKind = "gpu"

// gpuPool speaks for the device plugin of one of Volcano's GPU pools.
type gpuPool interface {
	// setting is the argument of the deviceshare plugin that enables the pool.
	setting() string
	advertise(node *v1.Node, described shimkit.NodeSpec)
	forget(node string)
	// request is a container's whole resource list.
	request(reservation, deviceMemory shimkit.Counts) v1.ResourceList
	// handOver is what the plugin writes on a pod that starts.
	handOver(pod *v1.Pod)
	// heldBy lists the GPUs that Volcano has written on a pod.
	heldBy(pod *v1.Pod) []string
}

// poolFor gives vGPUs to a history that speaks of device memory, and whole cards to any other. A scheduler
// can have only one of the two.
func poolFor(history []shimkit.Step) gpuPool {
	for _, step := range history {
		if len(step.NodeSpec.DeviceMemory) > 0 || wantsShare(step.TaskSpec) || slices.ContainsFunc(step.Gang.Tasks, wantsShare) {
			return sharedCards{}
		}
	}
	return wholeCards{}
}

func wantsShare(task shimkit.TaskSpec) bool { return len(task.DeviceMemory) > 0 }
