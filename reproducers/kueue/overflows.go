package main

import (
	"fmt"

	"sigs.k8s.io/kueue/pkg/workload"
)

// A quota of one cpu admits a request for 10^16.
func millicoresWrap() (bool, string) {
	c := newCluster(map[string]amounts{"a": {"cpu": "1"}})
	c.submit("t1", "a", 0, amounts{"cpu": "10000000000000000"})
	wl := c.workload("t1")
	if !workload.IsAdmitted(wl) {
		return false, "t1 waits"
	}
	return true, fmt.Sprintf("t1 is admitted with %v of cpu", wl.Status.Admission.PodSetAssignments[0].ResourceUsage.Cpu())
}

// Two queues of one cohort each have 5E of memory, and neither admits a byte.
func quotaTotalWraps() (bool, string) {
	c := newCluster(map[string]amounts{"a": {"memory": "5E"}, "b": {"memory": "5E"}})
	c.submit("t1", "a", 0, amounts{"memory": "1"})
	wl := c.workload("t1")
	return len(wl.Status.Conditions) > 0 && !workload.IsAdmitted(wl), fmt.Sprint(wl.Status.Conditions)
}
