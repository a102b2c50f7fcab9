package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// A gang of two cannot start on a node's one GPU, and keeps a later pod from it.
func waitingGangHoldsGPUs() (bool, string) {
	c := newCluster(wholeGPUs, gpuNode("1"))
	c.group("gang", "default", 0, 2)
	for _, member := range []string{"t1", "t2"} {
		c.create(member, "gang", pod(list(gpushare.VolcanoGPUNumber, "1")).Spec)
	}
	c.submit("t3", "default", 0, list(gpushare.VolcanoGPUNumber, "1"))
	idle := !c.runs("t1") && !c.runs("t2") && !c.runs("t3")
	return idle, fmt.Sprint("the GPU is idle while all three wait: ", idle)
}
