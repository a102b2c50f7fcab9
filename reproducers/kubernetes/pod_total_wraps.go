package main

import "fmt"

// A pod with two containers of 4Ei fits a node with 1Gi, though either container alone does not.
func podTotalWraps() (bool, string) {
	both := pod("both", "4Ei", "4Ei")
	reproduced := fits(both, node("1Gi")) && !fits(pod("one", "4Ei"), node("1Gi"))
	return reproduced, fmt.Sprintf("4Ei + 4Ei counts as %d; %s", node("1Gi", both).Requested.Memory, creating(both))
}
