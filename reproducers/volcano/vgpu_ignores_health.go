package main

import (
	"strings"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"
)

// Of two idle cards, a pod is given the one that is registered as unhealthy.
func vGPUIgnoresHealth() (bool, string) {
	c := newCluster(vGPUs, vGPUNode(true, false))
	c.submit("t1", "default", 0, share("1000"))
	cards := c.get("t1").Annotations[vgpu.AssignedIDsAnnotations]
	return strings.Contains(cards, "GPU-1"), "GPU-1 is unhealthy, and the pod has " + cards
}
