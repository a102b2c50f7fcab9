package main

import (
	"maps"

	"fitlaws/shimkit"

	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Shares are DRA's consumable capacity. A request that names no capacity consumes all of it, so a pod that
// asks for whole devices has them to itself.

type capacities = map[resourceapi.QualifiedName]resource.Quantity

// share is what a task asks of one device of a kind, or nil if it wants whole ones.
func share(task shimkit.TaskSpec, kind string) capacities {
	if memory, ok := task.DeviceMemory[kind]; ok {
		return capacities{"memory": resource.MustParse(memory.String())}
	}
	if count := task.Reservation[kind]; !count.Rat().IsInt() {
		return capacities{"fraction": resource.MustParse(count.String())}
	}
	return nil
}

// sharedKinds has the kinds of which some task in the history wants a share.
func sharedKinds(steps []shimkit.Step) map[string]bool {
	shared := map[string]bool{}
	for _, step := range steps {
		for _, task := range append([]shimkit.TaskSpec{step.TaskSpec}, step.Gang.Tasks...) {
			for kind := range task.Reservation {
				shared[kind] = shared[kind] || share(task, kind) != nil
			}
		}
	}
	return shared
}

// capacity is what each of a node's devices of a shared kind has to give.
func capacity(node shimkit.NodeSpec, kind string) map[resourceapi.QualifiedName]resourceapi.DeviceCapacity {
	if memory, ok := node.DeviceMemory[kind]; ok {
		return map[resourceapi.QualifiedName]resourceapi.DeviceCapacity{"memory": {Value: resource.MustParse(memory.String())}}
	}
	return map[resourceapi.QualifiedName]resourceapi.DeviceCapacity{"fraction": {Value: resource.MustParse("1")}}
}

// splitShares takes a task's shares out of its reservation, as the requests of a claim.
func (n names) splitShares(task shimkit.TaskSpec) (whole shimkit.Task, shares []resourceapi.DeviceRequest) {
	whole = task.Task
	whole.Reservation = maps.Clone(task.Reservation)
	for _, kind := range shimkit.Keys(task.Reservation) {
		if wanted := share(task, kind); wanted != nil {
			delete(whole.Reservation, kind)
			shares = append(shares, resourceapi.DeviceRequest{Name: n.legal(kind), Exactly: &resourceapi.ExactDeviceRequest{
				DeviceClassName: n.driver(kind),
				AllocationMode:  resourceapi.DeviceAllocationModeExactCount,
				Count:           1,
				Capacity:        &resourceapi.CapacityRequirements{Requests: wanted},
			}})
		}
	}
	return whole, shares
}
