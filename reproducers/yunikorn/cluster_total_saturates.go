package main

import (
	"math"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
)

// The cluster's total stops at 2^63-1 when a node joins, and loses the node's whole capacity when it leaves.
func clusterTotalSaturates(c *cluster) {
	c.node(si.NodeInfo_CREATE, "n1", 8<<30)
	c.node(si.NodeInfo_CREATE, "n2", math.MaxInt64)
	c.node(si.NodeInfo_DECOMISSION, "n2", 0)
	c.submit("t1", 1<<30)
	c.report("t1", "n1")
}
