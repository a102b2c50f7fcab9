package main

import (
	"fmt"
	"strings"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

const gi = 1 << 30

// queues configures the root's children. Each of the leaves gets an application of the same name.
func (c *cluster) queues(children string, leaves ...string) {
	// A request may preempt at once, and not only after 30 s.
	c.configuration = `partitions: [{name: default, queues: [{name: root, submitacl: "*", queues: [` +
		strings.ReplaceAll(children, "{name:", "{properties: {preemption.delay: 1ms}, name:") + `]}]}]`
	c.settle(nil)
	for _, leaf := range leaves {
		c.application(leaf, "root."+leaf)
	}
}

// submitTo asks for memory and one of a node's pods, with the policy of a pod that has no priority class.
func (c *cluster) submitTo(queue, id string, memory int64) {
	c.settle(c.RMProxy.UpdateAllocation(&si.AllocationRequest{RmID: rm, Allocations: []*si.Allocation{{
		AllocationKey:    id,
		ApplicationID:    queue,
		PartitionName:    "default",
		ResourcePerAlloc: resource(memory, 1),
		PreemptionPolicy: &si.PreemptionPolicy{AllowPreemptSelf: true, AllowPreemptOther: true},
	}}}))
}

// UpdateAllocation hears of the core's victims.
func (c *cluster) UpdateAllocation(response *si.AllocationResponse) error {
	for _, release := range response.Released {
		if release.TerminationType == si.TerminationType_PREEMPTED_BY_SCHEDULER {
			c.victims <- release
		}
	}
	return nil
}

// PreemptionPredicates agrees to the core's choice, as Kubernetes does for pods without constraints.
func (c *cluster) PreemptionPredicates(args *si.PreemptionPredicatesArgs) *si.PreemptionPredicatesResponse {
	return &si.PreemptionPredicatesResponse{Success: true, Index: args.StartIndex}
}

// endVictims confirms each preemption, until there is no more.
func (c *cluster) endVictims() (ended []string) {
	for len(c.victims) > 0 {
		victim := <-c.victims
		ended = append(ended, victim.AllocationKey)
		releases := &si.AllocationReleasesRequest{AllocationsToRelease: []*si.AllocationRelease{victim}}
		c.settle(c.RMProxy.UpdateAllocation(&si.AllocationRequest{RmID: rm, Releases: releases}))
	}
	return ended
}

func (c *cluster) runs(queue, id string) bool {
	return c.Scheduler.GetClusterContext().GetApplication(queue, partition).GetAllocationAsk(id).IsAllocated()
}

func (c *cluster) free(node string) int64 {
	return int64(c.Scheduler.GetClusterContext().GetNode(node, partition).GetAvailableResource().Resources["memory"])
}

func verdict(reproduced bool, format string, args ...any) {
	word := "not reproduced"
	if reproduced {
		word = "REPRODUCED"
	}
	fmt.Printf(word+": "+format+"\n", args...)
}
