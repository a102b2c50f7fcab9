package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// A task is resized to 2^63-1 and back. The node's total had stopped at that limit, so it has forgotten the
// other task, and gives that task's memory away.
func runningTotalSaturates(c *cluster) {
	c.node(si.NodeInfo_CREATE, "n1", 8<<30)
	c.submit("t1", 1<<30)
	c.submit("t2", 7<<30)
	c.submit("t1", 1<<63-1)
	c.submit("t1", 1<<30)
	c.submit("t3", 7<<30)

	node := c.Scheduler.GetClusterContext().GetNode("n1", partition)
	held := int64(0)
	for _, allocation := range node.GetYunikornAllocations() {
		held += int64(allocation.GetAllocatedResource().Resources["memory"])
	}
	verdict(held > 8<<30, "tasks hold %d GiB on a node of 8 GiB", held>>30)
}
