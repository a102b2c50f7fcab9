package main

import "fmt"

// Two pods on a node with 1Gi are resized to 7Ei each. The node then takes a pod of 1Ei.
func nodeTotalWraps() (bool, string) {
	info := node("1Gi", pod("a", "7Ei"), pod("b", "7Ei"))
	verdict := resizing(pod("a", "1Mi"), pod("a", "7Ei"))
	return fits(pod("c", "1Ei"), info), fmt.Sprintf("7Ei + 7Ei counts as %d; %s", info.Requested.Memory, verdict)
}
