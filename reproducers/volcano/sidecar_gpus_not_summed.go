package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// A pod whose sidecar and main container each ask for a GPU is given one.
func sidecarGPUsNotSummed() (bool, string) {
	always := v1.ContainerRestartPolicyAlways
	sidecar := container("sidecar", list(gpushare.VolcanoGPUNumber, "1"))
	sidecar.RestartPolicy = &always
	both := pod(list(gpushare.VolcanoGPUNumber, "1")).Spec
	both.InitContainers = []v1.Container{sidecar}

	c := newCluster(wholeGPUs, gpuNode("2"))
	c.group("t1", "default", 0, 1)
	c.create("t1", "t1", both)
	c.run()
	given := gpushare.GetGPUIndex(c.get("t1"))
	return c.runs("t1") && len(given) < 2, fmt.Sprint("asked for 2 GPUs, and was given the cards ", given)
}
