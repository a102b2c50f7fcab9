package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// A maximum with nothing above 0 is accepted, and then dropped.
func zeroMaximumIsIgnored(c *cluster) {
	c.queues(`{name: a, resources: {max: {memory: 0}}}, {name: b, resources: {max: {memory: 0, pods: 10}}}`, "a", "b")
	c.node(si.NodeInfo_CREATE, "n1", 8*gi)
	c.submitTo("a", "t1", gi)
	c.submitTo("b", "t2", gi)
	verdict(c.runs("a", "t1"), "under a maximum of 0, t1 runs: %v; with a maximum of pods beside it, t2 runs: %v",
		c.runs("a", "t1"), c.runs("b", "t2"))
}
