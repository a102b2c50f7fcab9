package main

import "github.com/apache/yunikorn-scheduler-interface/lib/go/si"

// Two requests for 7 EiB are withdrawn. Their sum had stopped at 2^63-1, so the application's pending total
// is now negative, and the application is passed over.
func pendingTotalSaturates(c *cluster) {
	c.node(si.NodeInfo_CREATE, "n1", 8<<30)
	c.submit("huge1", 7<<60)
	c.submit("huge2", 7<<60)
	c.release("huge1")
	c.release("huge2")
	c.submit("t1", 1<<30)
	c.report("t1", "n1")
}
