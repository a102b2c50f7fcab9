package main

import "fmt"

// The scheduler writes an admission for the first of two pod sets alone. The fake client takes it, and an API
// server would not: the Workload's CRD demands as many assignments as pod sets.
func zeroPodSetDropsTheRest() (bool, string) {
	c := newCluster(map[string]amounts{"a": {"cpu": "1"}})
	c.submit("t1", "a", 0, amounts{gpu: "0"}, amounts{"cpu": "1"})
	admission := c.workload("t1").Status.Admission
	if admission == nil {
		return false, "t1 waits"
	}
	return len(admission.PodSetAssignments) < 2, fmt.Sprintf("the admission covers %d of 2 pod sets", len(admission.PodSetAssignments))
}
