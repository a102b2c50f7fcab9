package main

import "fmt"

// t4 evicts one of two lesser pods, and the room goes to t3. It never evicts the other, as a new pod like it does.
func nomineeNeverPreemptsAgain() (bool, string) {
	c := newCluster(wholeGPUs, node(list("cpu", "2")))
	c.queue("a", nil, nil)
	c.queue("b", nil, nil)
	c.submit("t1", "b", 0, list("cpu", "1"))
	c.submit("t2", "b", 0, list("cpu", "1"))
	c.submit("t3", "a", 0, list("cpu", "1"))
	c.submit("t4", "b", 1, list("cpu", "1"))
	stuck, first := !c.runs("t4"), len(c.evicted)
	c.submit("t5", "b", 1, list("cpu", "1"))
	return stuck && first == 1 && len(c.evicted) == 2,
		fmt.Sprintf("t4 waits: %t, after evicting %v; t5 then evicts %v", stuck, c.evicted[:first], c.evicted[first:])
}
