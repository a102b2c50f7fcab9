package main

import (
	"slices"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

// Queue a is above its guarantee because of c. The task that goes is that of b, which holds just its guarantee.
func victimWithinGuarantee(c *cluster) {
	c.queues(`{name: a, resources: {guaranteed: {memory: 1Gi}}, queues: [{name: b, resources: {guaranteed: {memory: 1Gi}}}, {name: c}]},
  {name: d, resources: {guaranteed: {memory: 1Gi}}}`, "a.b", "a.c", "d")
	c.node(si.NodeInfo_CREATE, "n1", 2*gi)
	c.submitTo("a.c", "borrowed", gi)
	c.submitTo("a.b", "guaranteed", gi)
	c.submitTo("d", "t3", gi)
	victims := c.endVictims()
	verdict(slices.Contains(victims, "guaranteed"), "the victims were %v", victims)
}
