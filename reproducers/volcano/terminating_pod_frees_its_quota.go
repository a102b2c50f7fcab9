package main

import "fmt"

// A queue may use 1 CPU. t2 waits for that, and is bound as soon as t1 is deleted, while t1 still runs.
func terminatingPodFreesItsQuota() (bool, string) {
	c := newCluster(wholeGPUs, node(list("cpu", "2")))
	c.queue("a", nil, list("cpu", "1"))
	c.submit("t1", "a", 0, list("cpu", "1"))
	c.submit("t2", "a", 0, list("cpu", "1"))
	before := c.runs("t2")
	c.terminate("t1")
	c.run()
	return !before && c.runs("t1") && c.runs("t2"), fmt.Sprintf("t2 bound before t1 is deleted: %t, and in its grace period: %t", before, c.runs("t2"))
}
