package main

import "fmt"

// A pod that asks for 10^16 of an extended resource is bound to a node that has 1.
func thousandthsOverflow() (bool, string) {
	c := newCluster(wholeGPUs, node(list("example.com/ssd", "1")))
	c.submit("t1", "default", 0, list("example.com/ssd", "10000000000000000"))
	return c.runs("t1"), fmt.Sprint("bound: ", c.runs("t1"))
}
