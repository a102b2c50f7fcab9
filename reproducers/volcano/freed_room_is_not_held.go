package main

import "fmt"

// t3 evicts t1, and the room goes to t2, which waited in another queue and could evict nobody.
func freedRoomIsNotHeld() (bool, string) {
	c := newCluster(wholeGPUs, node(list("cpu", "1")))
	c.queue("a", nil, nil)
	c.queue("b", nil, nil)
	c.submit("t1", "b", 0, list("cpu", "1"))
	c.submit("t2", "a", 0, list("cpu", "1"))
	c.submit("t3", "b", 1, list("cpu", "1"))
	return len(c.evicted) > 0 && !c.runs("t3"), fmt.Sprintf("evicted %v, t2 bound: %t, t3 bound: %t", c.evicted, c.runs("t2"), c.runs("t3"))
}
