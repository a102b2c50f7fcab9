package main

import "fmt"

// t4 evicts t1 and borrows a cpu. t3 evicts t2 and borrows a GPU. t2 reclaims from t4, t1 from t3, and so on.
func borrowersPreemptForEver() (bool, string) {
	c := newCluster(map[string]amounts{"a": {"cpu": "2", gpu: "1"}, "b": {"cpu": "0", gpu: "3"}})
	c.submit("t1", "b", 0, amounts{gpu: "3"})
	c.submit("t2", "a", 0, amounts{"cpu": "1"})
	c.submit("t3", "a", 1, amounts{"cpu": "1", gpu: "2"})
	c.submit("t4", "b", 1, amounts{"cpu": "1", gpu: "2"})
	times := c.evicted("t1", 5)
	return times >= 5, fmt.Sprintf("t1 was evicted %d times, and t2, t3 and t4 %d, %d and %d times",
		times, c.evicted("t2", 1), c.evicted("t3", 1), c.evicted("t4", 1))
}
