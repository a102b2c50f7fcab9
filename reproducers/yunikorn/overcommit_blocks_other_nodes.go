package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// What one node is over by is taken from the room on all the others.
func overcommitBlocksOtherNodes(c *cluster) {
	c.node(si.NodeInfo_CREATE, "n1", 8<<30)
	c.submit("t1", 8<<30)
	c.node(si.NodeInfo_UPDATE, "n1", 4<<30)
	c.node(si.NodeInfo_CREATE, "n2", 4<<30)
	c.submit("t2", 1<<30)
	c.report("t2", "n2")
}
