package main

import (
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"

	"fitlaws/shimkit"
)

const (
	gpuKind      = "gpu"
	customPrefix = "example.com/"
	// manyPods stands for no limit.
	manyPods = 1 << 20
)

func discrete(amounts shimkit.Resources) shimkit.Counts {
	result := shimkit.Counts{}
	for kind, amount := range amounts {
		if !amount.Named {
			result[kind] = amount.Number
		} else if kind != gpuKind {
			panic(shimkit.AdapterErrorf("only %q can be a list of ids, not %q", gpuKind, kind))
		}
	}
	return result
}

// resourceList counts cpu in millicores, memory in bytes, and any other kind as an extended resource.
func resourceList(amounts shimkit.Counts) v1.ResourceList {
	list := v1.ResourceList{}
	for kind, amount := range amounts {
		switch kind {
		case "cpu":
			list[v1.ResourceCPU] = *resource.NewMilliQuantity(amount.Int64(), resource.DecimalSI)
		case "memory":
			list[v1.ResourceMemory] = whole(amount.Int64())
		case gpuKind:
			list[gpushare.VolcanoGPUNumber] = whole(amount.Int64())
		default:
			list[v1.ResourceName(customPrefix+kind)] = whole(amount.Int64())
		}
	}
	return list
}

func whole(amount int64) resource.Quantity { return *resource.NewQuantity(amount, resource.DecimalSI) }

// charged is what Volcano charges a task, apart from its GPUs and its place among the node's pods.
func charged(request *api.Resource) shimkit.Resources {
	result := shimkit.Resources{}
	add := func(kind string, amount float64) {
		if amount != 0 {
			result[kind] = shimkit.Discrete(shimkit.FromFloat(amount))
		}
	}
	add("cpu", request.MilliCPU)
	add("memory", request.Memory)
	for name, thousandths := range request.ScalarResources {
		if kind, custom := strings.CutPrefix(string(name), customPrefix); custom {
			add(kind, thousandths/1000)
		}
	}
	return result
}

func newNode(node shimkit.Node, cards *cards) *v1.Node {
	capacity := resourceList(discrete(node.Resources))
	capacity[v1.ResourcePods] = whole(manyPods)
	if node.MaxTasks != nil {
		capacity[v1.ResourcePods] = whole(*node.MaxTasks)
	}
	result := &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.ID}, Status: v1.NodeStatus{Capacity: capacity}}
	if gpus := node.Resources[gpuKind]; gpus.Named {
		cards.advertise(result, gpus.IDs, node.Unhealthy[gpuKind])
	}
	// A kubelet reports both its capacity and what is left of that after its reserved share.
	result.Status.Allocatable = capacity.DeepCopy()
	for name, share := range resourceList(node.Reserved) {
		if left, listed := result.Status.Allocatable[name]; listed {
			left.Sub(share)
			result.Status.Allocatable[name] = left
		}
	}
	return result
}

func newPod(task shimkit.Task) *v1.Pod {
	return &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: task.ID, UID: types.UID(task.ID)},
		Spec:       podSpec(task),
		Status:     v1.PodStatus{Phase: v1.PodPending},
	}
}

func podSpec(task shimkit.Task) v1.PodSpec {
	parts := task.Parts
	if len(parts) == 0 {
		parts = []shimkit.Part{{Phase: "main", Reservation: task.Reservation}}
	}
	var spec v1.PodSpec
	for i, part := range parts {
		list := resourceList(part.Reservation)
		container := v1.Container{
			Name:      fmt.Sprintf("part-%d", i),
			Resources: v1.ResourceRequirements{Requests: list, Limits: list},
		}
		switch part.Phase {
		case "main":
			spec.Containers = append(spec.Containers, container)
		case "init":
			spec.InitContainers = append(spec.InitContainers, container)
		case "sidecar":
			always := v1.ContainerRestartPolicyAlways
			container.RestartPolicy = &always
			spec.InitContainers = append(spec.InitContainers, container)
		case "overhead":
			// A pod has one overhead.
			if spec.Overhead == nil {
				spec.Overhead = v1.ResourceList{}
			}
			for name, amount := range list {
				amount.Add(spec.Overhead[name])
				spec.Overhead[name] = amount
			}
		}
	}
	return spec
}
