package main

import "fmt"

// A pod that asks for 10E of memory fits a node with 1Gi.
func quantityOverflows() (bool, string) {
	huge := pod("huge", "10E")
	counted := huge.Spec.Containers[0].Resources.Requests.Memory().Value()
	return fits(huge, node("1Gi")), fmt.Sprintf("10E counts as %d; %s", counted, creating(huge))
}
