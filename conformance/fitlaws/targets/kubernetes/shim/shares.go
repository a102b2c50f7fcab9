package main

import (
	"maps"

	"fitlaws/shimkit"

	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Shares are DRA's consumable capacity. A shared device has one capacity: its memory, or a fraction of 1. A
// request that does not name it consumes all of it, so a pod that asks for whole devices has them to itself.
const (
	byMemory   resourceapi.QualifiedName = "memory"
	byFraction resourceapi.QualifiedName = "fraction"
)

// share is what a task asks of one device of a kind. It has no capacity if the task wants whole ones.
func share(task shimkit.TaskSpec, kind string) (capacity resourceapi.QualifiedName, amount shimkit.Number) {
	if memory, ok := task.DeviceMemory[kind]; ok {
		return byMemory, memory
	}
	if count := task.Reservation[kind]; !count.Rat().IsInt() {
		return byFraction, count
	}
	return "", amount
}

// sharedKinds has each kind of which some task in the history wants a share, with the capacity that is shared.
func sharedKinds(steps []shimkit.Step) map[string]resourceapi.QualifiedName {
	shared := map[string]resourceapi.QualifiedName{}
	for _, step := range shimkit.Singles(steps...) {
		for _, task := range append([]shimkit.TaskSpec{step.TaskSpec}, step.Gang.Tasks...) {
			for kind := range task.Reservation {
				if capacity, _ := share(task, kind); capacity != "" {
					shared[kind] = capacity
				}
			}
		}
	}
	return shared
}

// devices is a node's slice of one kind. If the kind is shared, each device may be allocated many times.
func (c *cluster) devices(node shimkit.NodeSpec, kind string) *resourceapi.ResourceSlice {
	slice := c.slice(node.Node, kind)
	capacity, shared := c.shared[kind]
	if !shared {
		return slice
	}
	whole := shimkit.Int(1)
	if capacity == byMemory {
		whole = node.DeviceMemory[kind]
	}
	for i := range slice.Spec.Devices {
		slice.Spec.Devices[i].AllowMultipleAllocations = &shared
		slice.Spec.Devices[i].Capacity = map[resourceapi.QualifiedName]resourceapi.DeviceCapacity{
			capacity: {Value: resource.MustParse(whole.String())},
		}
	}
	return slice
}

// splitShares takes a task's shares out of its reservation, as the requests of a claim.
func (n names) splitShares(task shimkit.TaskSpec) (whole shimkit.Task, shares []resourceapi.DeviceRequest) {
	whole = task.Task
	whole.Reservation = maps.Clone(task.Reservation)
	for _, kind := range shimkit.Keys(task.Reservation) {
		if capacity, amount := share(task, kind); capacity != "" {
			delete(whole.Reservation, kind)
			wanted := map[resourceapi.QualifiedName]resource.Quantity{capacity: resource.MustParse(amount.String())}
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
