package main

import (
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"

	"fitlaws/shimkit"
)

// wholeCards is the gpushare pool, which knows cards by index. It lists each node's ids in the order of
// their first appearance.
type wholeCards map[string][]string

func (wholeCards) setting() string { return "deviceshare.GPUNumberEnable" }

// advertise gives a count, and the indexes not to be used. A card that has gone from below the highest
// index can only be described as unhealthy.
func (c wholeCards) advertise(node *v1.Node, described shimkit.NodeSpec) {
	present, count := described.Resources[gpuKind].IDs, 0
	for _, id := range present {
		if !slices.Contains(c[node.Name], id) {
			c[node.Name] = append(c[node.Name], id)
		}
		count = max(count, slices.Index(c[node.Name], id)+1)
	}
	node.Status.Capacity[gpushare.VolcanoGPUNumber] = whole(int64(count))
	node.Status.Capacity[gpushare.VolcanoGPUResource] = whole(0)

	var unusable []string
	for index, id := range c[node.Name][:count] {
		if !slices.Contains(present, id) || slices.Contains(described.Unhealthy[gpuKind], id) {
			unusable = append(unusable, strconv.Itoa(index))
		}
	}
	if len(unusable) > 0 {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, gpushare.UnhealthyGPUIDs, strings.Join(unusable, ","))
	}
}

func (c wholeCards) forget(node string) { delete(c, node) }

func (wholeCards) request(reservation, _ shimkit.Counts) v1.ResourceList {
	return resourceList(reservation)
}

func (wholeCards) handOver(*v1.Pod) {}

func (c wholeCards) heldBy(pod *v1.Pod) (held []string) {
	ids := c[pod.Spec.NodeName]
	for _, index := range gpushare.GetGPUIndex(pod) {
		if index >= 0 && index < len(ids) {
			held = append(held, ids[index])
		} else {
			held = append(held, "index "+strconv.Itoa(index))
		}
	}
	return held
}
