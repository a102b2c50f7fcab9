package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// A request needs three victims. Two go, as they hold more `pods` than it asks for, and the node is kept for it.
func preemptionStopsAtTwo(c *cluster) {
	c.queues(`{name: a}, {name: b, resources: {guaranteed: {memory: 3Gi}}}`, "a", "b")
	c.node(si.NodeInfo_CREATE, "n1", 3*gi)
	for _, id := range []string{"t1", "t2", "t3"} {
		c.submitTo("a", id, gi)
	}
	c.submitTo("b", "large", 3*gi)
	victims := c.endVictims()
	c.submitTo("a", "small", gi)
	verdict(len(victims) > 0 && !c.runs("b", "large"), "%v were preempted; large runs: %v; small runs: %v; n1 has %d GiB free",
		victims, c.runs("b", "large"), c.runs("a", "small"), c.free("n1")/gi)
}
