package main

import (
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"

	"fitlaws/shimkit"
)

// cards translates between a node's GPU ids and the indexes by which Volcano knows them. An id keeps the
// index of its first appearance.
type cards struct{ ids []string }

// advertise describes the GPUs as Volcano's device plugin does: a count, and the indexes not to be used.
// A card that has gone from below the highest index can only be described as unhealthy.
func (c *cards) advertise(node *v1.Node, present, unhealthy []string) {
	count := 0
	for _, id := range present {
		if !slices.Contains(c.ids, id) {
			c.ids = append(c.ids, id)
		}
		count = max(count, slices.Index(c.ids, id)+1)
	}
	node.Status.Capacity[gpushare.VolcanoGPUNumber] = whole(int64(count))
	node.Status.Capacity[gpushare.VolcanoGPUResource] = whole(0)

	var unusable []string
	for index, id := range c.ids[:count] {
		if !slices.Contains(present, id) || slices.Contains(unhealthy, id) {
			unusable = append(unusable, strconv.Itoa(index))
		}
	}
	if len(unusable) > 0 {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, gpushare.UnhealthyGPUIDs, strings.Join(unusable, ","))
	}
}

// heldBy lists the GPUs that Volcano has written on a pod.
func (c *cards) heldBy(pod *v1.Pod) []string {
	var held []string
	for _, index := range gpushare.GetGPUIndex(pod) {
		if index >= 0 && index < len(c.ids) {
			held = append(held, c.ids[index])
		} else {
			held = append(held, "index "+strconv.Itoa(index))
		}
	}
	slices.Sort(held)
	return held
}

// gpusFor is the node's GPU pool, or nil where the deviceshare and predicates plugins pass it over.
func gpusFor(node *api.NodeInfo, pod *v1.Pod) *gpushare.GPUDevices {
	pool, _ := node.Others["GpuShare"].(*gpushare.GPUDevices)
	if pool == nil || !pool.HasDeviceRequest(pod) {
		return nil
	}
	return pool
}

// FilterNode gained a policy in 1.9.
type (
	plainFilter interface {
		FilterNode(pod *v1.Pod) (int, string, error)
	}
	policyFilter interface {
		FilterNode(pod *v1.Pod, policy string) (int, string, error)
	}
)

func gpusAdmit(pool *gpushare.GPUDevices, pod *v1.Pod) bool {
	var code int
	var err error
	switch filter := any(pool).(type) {
	case plainFilter:
		code, _, err = filter.FilterNode(pod)
	case policyFilter:
		code, _, err = filter.FilterNode(pod, "")
	default:
		panic(shimkit.AdapterErrorf("the adapter does not know this version's FilterNode"))
	}
	return err == nil && code == api.Success
}
