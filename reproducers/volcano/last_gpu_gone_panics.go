package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// A node reports 0 GPUs while a pod still holds one, and the update panics.
func lastGPUGonePanics() (reproduced bool, seen string) {
	c := newCluster(wholeGPUs, gpuNode("1"))
	c.submit("t1", "default", 0, list(gpushare.VolcanoGPUNumber, "1"))

	defer func() {
		if cause := recover(); cause != nil {
			reproduced, seen = true, fmt.Sprint("AddOrUpdateNode panics: ", cause)
		}
	}()
	return false, fmt.Sprint("the node was updated, with the error ", c.cache.AddOrUpdateNode(gpuNode("0")))
}
