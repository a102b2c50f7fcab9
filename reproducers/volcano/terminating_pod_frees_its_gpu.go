package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"
)

// Of two cards, t1 and t2 fill one. t2 is deleted and still runs, and t3 is given its part of that card.
func terminatingPodFreesItsGPU() (bool, string) {
	c := newCluster(vGPUs, vGPUNode(true, true))
	c.submit("t1", "default", 0, share("8000"))
	c.submit("t2", "default", 0, share("8000"))
	c.terminate("t2")
	c.submit("t3", "default", 0, share("8000"))
	card := func(name string) string { return c.get(name).Annotations[vgpu.AssignedIDsAnnotations] }
	return c.runs("t3") && card("t1") == card("t2") && card("t2") == card("t3"),
		fmt.Sprintf("t1 has %q, the terminating t2 %q, and t3 %q", card("t1"), card("t2"), card("t3"))
}
