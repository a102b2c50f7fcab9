package main

import "fmt"

// Queue a holds just the two CPUs that it deserves, in a group of two with a minimum of one. Queue b reclaims one.
func elasticMembersSkipQuotas() (bool, string) {
	c := newCluster(wholeGPUs, node(list("cpu", "2")))
	c.queue("a", list("cpu", "2"), nil)
	c.queue("b", list("cpu", "2"), nil)
	c.group("elastic", "a", 0, 1)
	for _, member := range []string{"t1", "t2"} {
		c.create(member, "elastic", pod(list("cpu", "1")).Spec)
	}
	c.run()
	c.submit("t3", "b", 0, list("cpu", "1"))
	return len(c.evicted) > 0, fmt.Sprint("evicted ", c.evicted)
}
