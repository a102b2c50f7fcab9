//go:build asks

// Before 1.6, a request for a place and the allocation that meets it were separate messages.

package main

import (
	"reflect"

	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

const canResize = false

// send asks for a place if the pod has no node, and otherwise reports it.
func (c *core) send(p *pod) {
	if p.node == "" {
		c.sendAllocations(&si.AllocationRequest{Asks: []*si.AllocationAsk{{
			AllocationKey:    p.key,
			ApplicationID:    p.application(),
			PartitionName:    partition,
			ResourceAsk:      taskResource(p.reservation),
			MaxAllocations:   1,
			TaskGroupName:    p.taskGroup,
			Placeholder:      p.placeholder,
			PreemptionPolicy: preemptionPolicy,
			Tags:             p.tags(),
		}}})
		return
	}
	allocation := &si.Allocation{
		AllocationKey:    p.key,
		ApplicationID:    p.application(),
		PartitionName:    partition,
		NodeID:           p.node,
		ResourcePerAlloc: taskResource(p.reservation),
		TaskGroupName:    p.taskGroup,
		Placeholder:      p.placeholder,
		AllocationTags:   p.tags(),
	}
	allocationID(allocation).SetString(p.key)
	c.sendAllocations(&si.AllocationRequest{Allocations: []*si.Allocation{allocation}})
}

func (c *core) release(p *pod, why si.TerminationType) {
	application := c.context.GetApplication(p.application(), partition)
	if application == nil {
		return
	}
	releases := &si.AllocationReleasesRequest{AllocationAsksToRelease: []*si.AllocationAskRelease{{
		AllocationKey:   p.key,
		ApplicationID:   p.application(),
		PartitionName:   partition,
		TerminationType: why,
	}}}
	for _, allocation := range application.GetAllAllocations() {
		if allocation.GetAllocationKey() != p.key {
			continue
		}
		release := &si.AllocationRelease{ApplicationID: p.application(), PartitionName: partition, TerminationType: why}
		allocationID(release).Set(allocationID(allocation.NewSIFromAllocation()))
		releases.AllocationsToRelease = append(releases.AllocationsToRelease, release)
	}
	c.sendAllocations(&si.AllocationRequest{Releases: releases})
}

func isPending(request *objects.AllocationAsk) bool { return request.GetPendingAskRepeat() > 0 }

// allocationID is the field of a message that 1.5 renamed.
func allocationID(message any) reflect.Value {
	fields := reflect.ValueOf(message).Elem()
	if field := fields.FieldByName("AllocationID"); field.IsValid() {
		return field
	}
	return fields.FieldByName("UUID")
}
