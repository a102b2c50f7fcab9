//go:build !occupied

package main

import (
	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// reserve sets a node's reserved share as a foreign allocation: a static pod that YuniKorn did not place.
func (c *core) reserve(node string, share shimkit.Counts) {
	key := "reserved on " + node
	if len(share) == 0 {
		c.sendAllocations(&si.AllocationRequest{Releases: &si.AllocationReleasesRequest{
			AllocationsToRelease: []*si.AllocationRelease{{AllocationKey: key, PartitionName: partition}},
		}})
		return
	}
	c.sendAllocations(&si.AllocationRequest{Allocations: []*si.Allocation{{
		AllocationKey:    key,
		AllocationTags:   map[string]string{common.Foreign: common.AllocTypeStatic},
		PartitionName:    partition,
		NodeID:           node,
		ResourcePerAlloc: toResource(share),
	}}})
}
