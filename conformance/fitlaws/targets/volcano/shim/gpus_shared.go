package main

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"volcano.sh/volcano/pkg/scheduler/api/devices/config"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"

	"fitlaws/shimkit"
)

const (
	// slots is how many pods may share a card: more than any history has.
	slots = 1000
	// allCores is a card's computing power, in per cent.
	allCores = 100
)

// sharedCards is the vgpu pool, in its hami-core mode.
type sharedCards struct{}

func (sharedCards) setting() string { return "deviceshare.VGPUEnable" }

// uuid is like a real one in that it has no separator, and is no part of another.
func uuid(id string) string { return "GPU-" + hex.EncodeToString([]byte(id)) + "-" }

// advertise registers every card. Unhealthy ones count towards the node's totals, as their holders do.
func (sharedCards) advertise(node *v1.Node, described shimkit.NodeSpec) {
	memory := int64(1)
	if amount, listed := described.DeviceMemory[gpuKind]; listed {
		memory = amount.Int64()
	}
	var register strings.Builder
	cards := described.Resources[gpuKind].IDs
	for _, id := range cards {
		healthy := !slices.Contains(described.Unhealthy[gpuKind], id)
		fmt.Fprintf(&register, "%s,%d,%d,NVIDIA,%t,hami-core:", uuid(id), slots, memory, healthy)
	}
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, config.VolcanoVGPURegister, register.String())
	count := int64(len(cards))
	node.Status.Capacity[config.VolcanoVGPUNumber] = whole(count * slots)
	node.Status.Capacity[config.VolcanoVGPUMemory] = whole(count * memory)
	node.Status.Capacity[config.VolcanoVGPUCores] = whole(count * allCores)
}

func (sharedCards) forget(string) {}

// request asks for whole cards by their cores. Without an amount of memory, that is all of it too.
func (sharedCards) request(reservation, deviceMemory shimkit.Counts) v1.ResourceList {
	list := resourceList(reservation)
	cards := list[gpushare.VolcanoGPUNumber]
	delete(list, gpushare.VolcanoGPUNumber)
	if cards.IsZero() {
		return list
	}
	list[config.VolcanoVGPUNumber] = cards
	if memory, shared := deviceMemory[gpuKind]; shared {
		list[config.VolcanoVGPUMemory] = whole(memory.Int64())
	} else {
		list[config.VolcanoVGPUCores] = whole(allCores)
	}
	return list
}

func (sharedCards) handOver(pod *v1.Pod) {
	if pod.Annotations[vgpu.DeviceBindPhase] != "" {
		pod.Annotations[vgpu.DeviceBindPhase] = "success"
	}
}

func (sharedCards) heldBy(pod *v1.Pod) (held []string) {
	for _, container := range vgpu.DecodePodDevices(pod.Annotations[vgpu.AssignedIDsAnnotations]) {
		for _, card := range container {
			id, err := hex.DecodeString(strings.Trim(card.UUID, "GPU-"))
			check(err)
			held = append(held, string(id))
		}
	}
	return held
}
