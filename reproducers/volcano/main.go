// Faults in Volcano's scheduler. Run one with `go run . NAME`.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"volcano.sh/volcano/pkg/scheduler/api/devices/config"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

var reproducers = map[string]func() (reproduced bool, seen string){
	"thousandths-overflow":            thousandthsOverflow,
	"float-rounding":                  floatRounding,
	"last-gpu-gone-panics":            lastGPUGonePanics,
	"sidecar-gpus-not-summed":         sidecarGPUsNotSummed,
	"restart-forgets-gpu-pools":       restartForgetsGPUPools,
	"zero-limit-is-no-limit":          zeroLimitIsNoLimit,
	"reclaim-cycles":                  reclaimCycles,
	"freed-room-is-not-held":          freedRoomIsNotHeld,
	"preemptor-blocks-its-gpu":        preemptorBlocksItsGPU,
	"preemption-ignores-cards":        preemptionIgnoresCards,
	"vgpu-ignores-health":             vGPUIgnoresHealth,
	"elastic-members-skip-quotas":     elasticMembersSkipQuotas,
	"backfill-tries-one-node":         backfillTriesOneNode,
	"waiting-gang-holds-gpus":         waitingGangHoldsGPUs,
	"spared-victim-loses-its-gpu":     sparedVictimLosesItsGPU,
	"vgpu-ignores-init-containers":    vGPUIgnoresInitContainers,
	"unheard-binding-holds-no-gpu":    unheardBindingHoldsNoGPU,
	"failed-binding-blocks-its-gpu":   failedBindingBlocksItsGPU,
	"terminating-pod-frees-its-gpu":   terminatingPodFreesItsGPU,
	"terminating-pod-frees-its-quota": terminatingPodFreesItsQuota,
	"nominee-never-preempts-again":    nomineeNeverPreemptsAgain,
}

func main() {
	if len(os.Args) != 2 || reproducers[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "name one of", slices.Sorted(maps.Keys(reproducers)))
		os.Exit(2)
	}
	klog.SetLogger(klog.Logger{})
	if reproduced, seen := reproducers[os.Args[1]](); reproduced {
		fmt.Println("REPRODUCED:", seen)
	} else {
		fmt.Println("not reproduced:", seen)
	}
}

func list(name v1.ResourceName, quantity string) v1.ResourceList {
	return v1.ResourceList{name: resource.MustParse(quantity)}
}

func node(resources v1.ResourceList) *v1.Node {
	resources[v1.ResourcePods] = resource.MustParse("110")
	return &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "n1"},
		Status:     v1.NodeStatus{Capacity: resources, Allocatable: resources},
	}
}

func gpuNode(cards string) *v1.Node {
	resources := list(gpushare.VolcanoGPUNumber, cards)
	resources[gpushare.VolcanoGPUResource] = resource.MustParse("0")
	return node(resources)
}

// vGPUNode has a card of 16000 MiB for each argument. Only the healthy ones are allocatable.
func vGPUNode(healthy ...bool) *v1.Node {
	register, usable := "", int64(0)
	for i, well := range healthy {
		register += fmt.Sprintf("GPU-%d,10,16000,NVIDIA,%t,hami-core:", i, well)
		if well {
			usable++
		}
	}
	result := node(v1.ResourceList{
		config.VolcanoVGPUNumber: *resource.NewQuantity(usable*10, resource.DecimalSI),
		config.VolcanoVGPUMemory: *resource.NewQuantity(usable*16000, resource.DecimalSI),
		config.VolcanoVGPUCores:  *resource.NewQuantity(usable*100, resource.DecimalSI),
	})
	result.Annotations = map[string]string{config.VolcanoVGPURegister: register}
	return result
}

func share(memory string) v1.ResourceList {
	return v1.ResourceList{config.VolcanoVGPUNumber: resource.MustParse("1"), config.VolcanoVGPUMemory: resource.MustParse(memory)}
}

func container(name string, resources v1.ResourceList) v1.Container {
	return v1.Container{Name: name, Resources: v1.ResourceRequirements{Requests: resources, Limits: resources}}
}

func pod(resources v1.ResourceList) *v1.Pod {
	return &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "t1", UID: "t1"},
		Spec:       v1.PodSpec{Containers: []v1.Container{container("main", resources)}},
		Status:     v1.PodStatus{Phase: v1.PodPending},
	}
}
