package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"
)

// A pod whose sidecar asks for a share of a GPU is bound without a card.
func vGPUIgnoresInitContainers() (bool, string) {
	always := v1.ContainerRestartPolicyAlways
	sidecar := container("sidecar", share("1000"))
	sidecar.RestartPolicy = &always
	spec := pod(nil).Spec
	spec.InitContainers = []v1.Container{sidecar}

	c := newCluster(vGPUs, vGPUNode(true))
	c.group("t1", "default", 0, 1)
	c.create("t1", "t1", spec)
	c.run()
	cards := c.get("t1").Annotations[vgpu.AssignedIDsAnnotations]
	return c.runs("t1") && cards == "", fmt.Sprintf("bound: %t, with the cards %q", c.runs("t1"), cards)
}
