package main

import (
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"

	"fitlaws/shimkit"
)

const customPrefix = "example.com/"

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
