package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// t2 evicts t1 for a node's one GPU. It cannot take the card, so t1 does, and is evicted again.
func preemptorBlocksItsGPU() (bool, string) {
	c := newCluster(wholeGPUs, gpuNode("1"))
	c.submit("t1", "default", 0, list(gpushare.VolcanoGPUNumber, "1"))
	c.submit("t2", "default", 1, list(gpushare.VolcanoGPUNumber, "1"))
	return len(c.evicted) >= 10 && !c.runs("t2"), fmt.Sprintf("evicted %v, t2 bound: %t", c.evicted, c.runs("t2"))
}
