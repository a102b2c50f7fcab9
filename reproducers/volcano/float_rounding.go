package main

import "fmt"

// A pod that asks for 2^53+1 bytes is bound to a node that has 2^53.
func floatRounding() (bool, string) {
	c := newCluster(wholeGPUs, node(list("memory", "9007199254740992")))
	c.submit("t1", "default", 0, list("memory", "9007199254740993"))
	return c.runs("t1"), fmt.Sprint("bound: ", c.runs("t1"))
}
