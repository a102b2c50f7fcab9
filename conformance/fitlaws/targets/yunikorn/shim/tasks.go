//go:build !asks

package main

import (
	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

const canResize = true

// sendTask asks for a place if node is empty, and otherwise reports one. For a known task it is an update.
func (c *core) sendTask(id, node string, resource *si.Resource) {
	c.sendAllocations(&si.AllocationRequest{Allocations: []*si.Allocation{{
		AllocationKey:    id,
		ApplicationID:    application,
		PartitionName:    partition,
		NodeID:           node,
		ResourcePerAlloc: resource,
	}}})
}

func (c *core) release(id string) {
	c.sendAllocations(&si.AllocationRequest{Releases: &si.AllocationReleasesRequest{
		AllocationsToRelease: []*si.AllocationRelease{{
			AllocationKey:   id,
			ApplicationID:   application,
			PartitionName:   partition,
			TerminationType: si.TerminationType_STOPPED_BY_RM,
		}},
	}})
}

func isPending(request *objects.Allocation) bool { return !request.IsAllocated() }
