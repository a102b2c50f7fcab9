package main

import (
	"fmt"
	"slices"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// Evicting t1 is tried for t2, which its queue can never hold. t1 runs on, with other cards written on it.
func sparedVictimLosesItsGPU() (bool, string) {
	c := newCluster(wholeGPUs, gpuNode("2"))
	c.queue("a", nil, list(gpushare.VolcanoGPUNumber, "1"))
	c.submit("t1", "a", 0, list(gpushare.VolcanoGPUNumber, "1"))
	before := gpushare.GetGPUIndex(c.get("t1"))
	c.group("t2", "a", 1, 1)
	c.create("t2", "t2", pod(list(gpushare.VolcanoGPUNumber, "2")).Spec)
	c.cycle()
	after := gpushare.GetGPUIndex(c.get("t1"))
	return len(c.evicted) == 0 && !slices.Equal(before, after), fmt.Sprintf("evicted %v, and t1's cards went from %v to %v", c.evicted, before, after)
}
