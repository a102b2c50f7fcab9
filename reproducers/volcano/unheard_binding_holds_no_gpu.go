package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"
)

// A session runs before the cache has heard of the last one's binding. No card has room for both shares.
func unheardBindingHoldsNoGPU() (bool, string) {
	c := newCluster(vGPUs, vGPUNode(true, true))
	for _, name := range []string{"t1", "t2"} {
		c.group(name, "default", 0, 1)
		c.create(name, name, pod(share("9000")).Spec)
		c.session()
	}
	c.run()
	first, second := c.get("t1").Annotations[vgpu.AssignedIDsAnnotations], c.get("t2").Annotations[vgpu.AssignedIDsAnnotations]
	return c.runs("t1") && c.runs("t2") && first == second, fmt.Sprintf("t1 has %q, and t2 %q", first, second)
}
