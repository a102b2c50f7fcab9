package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// The node has shrunk, so a request for 1 GiB needs two victims of that size. One goes.
func preemptionIgnoresOvercommit(c *cluster) {
	c.queues(`{name: a}, {name: b, resources: {guaranteed: {memory: 2Gi}}}`, "a", "b")
	c.node(si.NodeInfo_CREATE, "n1", 2*gi)
	c.submitTo("a", "t1", gi)
	c.submitTo("a", "t2", gi)
	c.node(si.NodeInfo_UPDATE, "n1", gi)
	c.submitTo("b", "t3", gi)
	victims := c.endVictims()
	verdict(len(victims) > 0 && !c.runs("b", "t3"), "the victims were %v; t3 runs: %v", victims, c.runs("b", "t3"))
}
