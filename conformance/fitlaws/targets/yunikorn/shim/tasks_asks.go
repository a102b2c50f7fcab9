//go:build asks

// Before 1.6, a request for a place and the allocation that meets it were separate messages.

package main

import (
	"reflect"

	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

const canResize = false

// sendTask asks for a place if node is empty, and otherwise reports one.
func (c *core) sendTask(id, node string, resource *si.Resource) {
	if node == "" {
		c.sendAllocations(&si.AllocationRequest{Asks: []*si.AllocationAsk{{
			AllocationKey:  id,
			ApplicationID:  application,
			PartitionName:  partition,
			ResourceAsk:    resource,
			MaxAllocations: 1,
		}}})
		return
	}
	allocation := &si.Allocation{
		AllocationKey:    id,
		ApplicationID:    application,
		PartitionName:    partition,
		NodeID:           node,
		ResourcePerAlloc: resource,
	}
	allocationID(allocation).SetString(id)
	c.sendAllocations(&si.AllocationRequest{Allocations: []*si.Allocation{allocation}})
}

func (c *core) release(id string) {
	releases := &si.AllocationReleasesRequest{AllocationAsksToRelease: []*si.AllocationAskRelease{{
		AllocationKey:   id,
		ApplicationID:   application,
		PartitionName:   partition,
		TerminationType: si.TerminationType_STOPPED_BY_RM,
	}}}
	for _, allocation := range c.application().GetAllAllocations() {
		if allocation.GetAllocationKey() != id {
			continue
		}
		release := &si.AllocationRelease{
			ApplicationID:   application,
			PartitionName:   partition,
			TerminationType: si.TerminationType_STOPPED_BY_RM,
		}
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
