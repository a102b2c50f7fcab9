package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"
)

// A scheduler learns of a node before its first session, as at every start. It then binds a pod there
// without choosing a card.
func restartForgetsGPUPools() (bool, string) {
	c := startingCluster(vGPUs)
	must(c.cache.AddOrUpdateNode(vGPUNode(true)))
	c.submit("t1", "default", 0, share("1000"))
	cards := c.get("t1").Annotations[vgpu.AssignedIDsAnnotations]
	return c.runs("t1") && cards == "", fmt.Sprintf("bound: %t, with the cards %q", c.runs("t1"), cards)
}
