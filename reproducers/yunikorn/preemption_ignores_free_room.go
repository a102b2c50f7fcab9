package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// A request for 2 GiB finds 1 GiB free, and still takes 2 GiB from victims.
func preemptionIgnoresFreeRoom(c *cluster) {
	c.queues(`{name: a}, {name: b, resources: {guaranteed: {memory: 2Gi}}}`, "a", "b")
	c.node(si.NodeInfo_CREATE, "n1", 3*gi)
	c.submitTo("a", "t1", gi)
	c.submitTo("a", "t2", gi)
	c.submitTo("b", "t3", 2*gi)
	victims := c.endVictims()
	verdict(len(victims) > 1, "%v were preempted; t3 runs: %v; n1 has %d GiB free", victims, c.runs("b", "t3"), c.free("n1")/gi)
}
