//go:build !asks

package main

import (
	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

const canResize = true

// send asks for a place if the pod has no node, and otherwise reports it. For a known pod it is an update.
func (c *core) send(p *pod) {
	c.sendAllocations(&si.AllocationRequest{Allocations: []*si.Allocation{{
		AllocationKey:    p.key,
		ApplicationID:    p.application(),
		PartitionName:    partition,
		NodeID:           p.node,
		ResourcePerAlloc: taskResource(p.reservation),
		TaskGroupName:    p.taskGroup,
		Placeholder:      p.placeholder,
		PreemptionPolicy: preemptionPolicy,
		AllocationTags:   p.tags(),
	}}})
}

func (c *core) release(p *pod, why si.TerminationType) {
	c.sendAllocations(&si.AllocationRequest{Releases: &si.AllocationReleasesRequest{
		AllocationsToRelease: []*si.AllocationRelease{{
			AllocationKey:   p.key,
			ApplicationID:   p.application(),
			PartitionName:   partition,
			TerminationType: why,
		}},
	}})
}

func isPending(request *objects.Allocation) bool { return !request.IsAllocated() }
