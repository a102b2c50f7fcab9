package main

import "fmt"

// Two queues deserve a CPU each. The pod of two is evicted for the pod of one, and its replacement starts first.
func reclaimCycles() (bool, string) {
	c := newCluster(wholeGPUs, node(list("cpu", "2")))
	c.queue("a", list("cpu", "1"), nil)
	c.queue("b", list("cpu", "1"), nil)
	c.submit("t1", "a", 0, list("cpu", "2"))
	c.submit("t2", "b", 0, list("cpu", "1"))
	return len(c.evicted) >= 10 && !c.runs("t2"), fmt.Sprintf("evicted %v, t2 bound: %t", c.evicted, c.runs("t2"))
}
