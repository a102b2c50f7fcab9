package main

import (
	"strings"

	"github.com/apache/yunikorn-core/pkg/common/resources"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

const (
	// pods is the resource by which the Kubernetes shim limits tasks: each asks for one.
	pods = "pods"
	// manyPods stands for no limit.
	manyPods = 1 << 20
	// customPrefix keeps a case's own kinds apart from `vcore` and `pods`.
	customPrefix = "example.com/"
)

func resourceName(kind string) string {
	switch kind {
	case "cpu":
		return common.CPU
	case "memory":
		return common.Memory
	}
	return customPrefix + kind
}

func kindOf(name string) string {
	switch name {
	case common.CPU:
		return "cpu"
	case common.Memory:
		return "memory"
	}
	kind, custom := strings.CutPrefix(name, customPrefix)
	if !custom {
		panic(shimkit.Nonsensef("a task holds %q, which no node or task has named", name))
	}
	return kind
}

func counts(amounts shimkit.Resources) shimkit.Counts {
	result := shimkit.Counts{}
	for kind, amount := range amounts {
		if amount.Named {
			panic(shimkit.AdapterErrorf("YuniKorn has no named resources, and %q is a list of ids", kind))
		}
		result[kind] = amount.Number
	}
	return result
}

func toResource(amounts shimkit.Counts) *si.Resource {
	result := &si.Resource{Resources: map[string]*si.Quantity{}}
	for kind, amount := range amounts {
		result.Resources[resourceName(kind)] = &si.Quantity{Value: amount.Int64()}
	}
	return result
}

func fromResource(resource *resources.Resource) shimkit.Resources {
	result := shimkit.Resources{}
	if resource == nil {
		panic(shimkit.Nonsensef("an allocation has no resources"))
	}
	for name, amount := range resource.Resources {
		if name != pods {
			result[kindOf(name)] = shimkit.Discrete(shimkit.Int(int64(amount)))
		}
	}
	return result
}

func taskResource(reservation shimkit.Counts) *si.Resource {
	result := toResource(reservation)
	result.Resources[pods] = &si.Quantity{Value: 1}
	return result
}

func nodeResource(node shimkit.Node) *si.Resource {
	result := toResource(counts(node.Resources))
	result.Resources[pods] = &si.Quantity{Value: manyPods}
	if node.MaxTasks != nil {
		result.Resources[pods].Value = *node.MaxTasks
	}
	return result
}
