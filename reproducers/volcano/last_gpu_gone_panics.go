package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// A node reports 0 GPUs while a pod still holds one, and the update panics.
func lastGPUGonePanics() (reproduced bool, seen string) {
	holder := pod(list(gpushare.VolcanoGPUNumber, "1"))
	holder.Annotations = map[string]string{gpushare.GPUIndex: "0"}
	holder.Spec.NodeName = "n1"
	holder.Status.Phase = v1.PodRunning
	info := api.NewNodeInfo(gpuNode("1"))
	if err := info.AddTask(api.NewTaskInfo(holder)); err != nil {
		return false, err.Error()
	}

	defer func() {
		if cause := recover(); cause != nil {
			reproduced, seen = true, fmt.Sprint("SetNode panics: ", cause)
		}
	}()
	info.SetNode(gpuNode("0"))
	return false, "the node was updated"
}
