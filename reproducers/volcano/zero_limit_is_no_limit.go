package main

import "fmt"

// A queue whose capability is 0 CPUs runs a pod of 4.
func zeroLimitIsNoLimit() (bool, string) {
	c := newCluster(wholeGPUs, node(list("cpu", "4")))
	c.queue("a", nil, list("cpu", "0"))
	c.submit("t1", "a", 0, list("cpu", "4"))
	return c.runs("t1"), fmt.Sprint("bound: ", c.runs("t1"))
}
