package main

import "fmt"

// Each queue borrows what the other owns. t3 reclaims a's cpu, and also asks for no GPU in so many words.
func zeroRequestPreemptsForEver() (bool, string) {
	c := newCluster(map[string]amounts{"a": {"cpu": "1", gpu: "0"}, "b": {"cpu": "0", gpu: "1"}})
	c.submit("t1", "a", 0, amounts{gpu: "1"})
	c.submit("t2", "b", 0, amounts{"cpu": "1"})
	c.submit("t3", "a", 0, amounts{"cpu": "1", gpu: "0"})
	times := c.evicted("t2", 10)
	return times >= 10, fmt.Sprintf("t2 was evicted %d times, t3 runs: %v", times, c.runs("t3"))
}
