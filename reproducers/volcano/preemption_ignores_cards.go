package main

import "fmt"

// Two cards of 16000 each hold a share of 10000. A more important one of 10000 evicts neither.
func preemptionIgnoresCards() (bool, string) {
	c := newCluster(vGPUs, vGPUNode(true, true))
	c.submit("t1", "default", 0, share("10000"))
	c.submit("t2", "default", 0, share("10000"))
	c.submit("t3", "default", 1, share("10000"))
	return c.runs("t1") && c.runs("t2") && !c.runs("t3"), fmt.Sprintf("evicted %v, t3 bound: %t", c.evicted, c.runs("t3"))
}
