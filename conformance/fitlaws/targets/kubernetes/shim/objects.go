package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"
	"k8s.io/kubernetes/pkg/kubelet/nodestatus"
)

// list counts cpu in millicores, the scheduler's own unit.
func (n names) list(counts shimkit.Counts) v1.ResourceList {
	list := v1.ResourceList{}
	for kind, count := range counts {
		if kind == "cpu" {
			list[v1.ResourceCPU] = *resource.NewMilliQuantity(count.Int64(), resource.DecimalSI)
		} else {
			list[n.resource(kind)] = *resource.NewQuantity(count.Int64(), resource.DecimalSI)
		}
	}
	return list
}

// number undoes list for one entry, exactly, however large it is.
func number(name v1.ResourceName, quantity resource.Quantity) (shimkit.Number, error) {
	text := quantity.AsDec().String()
	if name == v1.ResourceCPU {
		text += "e3"
	}
	var result shimkit.Number
	err := result.UnmarshalJSON([]byte(text))
	return result, err
}

func (n names) requests(pod *v1.Pod) shimkit.Resources {
	held := shimkit.Resources{}
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		held[n.kind(name)] = shimkit.Discrete(must(number(name, quantity)))
	}
	return held
}

func discrete(resources shimkit.Resources) shimkit.Counts {
	counts := shimkit.Counts{}
	for kind, amount := range resources {
		if !amount.Named {
			counts[kind] = amount.Number
		}
	}
	return counts
}

// node has the kubelet work out the status, and so what is allocatable. Capacity comes in as a device
// plugin's does, because cAdvisor's report knows only whole cores. `gone` lists the extended resources
// whose plugin has left.
func (n names) node(from shimkit.Node, gone ...string) (*v1.Node, error) {
	node := &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.legal(from.ID), Labels: map[string]string{}},
		Spec:       v1.NodeSpec{Unschedulable: from.Availability == "pause"},
	}
	for key, value := range from.Labels {
		node.Labels[n.label(key)] = n.label(value)
	}
	maxPods := math.MaxInt32
	if from.MaxTasks != nil {
		maxPods = int(*from.MaxTasks)
	}
	capacity := answers{n.list(discrete(from.Resources)), nil, gone}
	reserved := answers{n.list(from.Reserved)}
	setter := call(nodestatus.MachineInfo, node.Name, maxPods, 0, nil, nil, capacity, reserved)
	return node, setter.Interface().(nodestatus.Setter)(context.Background(), node)
}

// driver names the DRA driver, and the device class, of a named kind.
func (n names) driver(kind string) string {
	return n.legal(kind) + "." + domain
}

// class lets pods ask for a kind's devices as they would for an extended resource.
func (n names) class(kind string) *resourceapi.DeviceClass {
	name := string(n.resource(kind))
	selector := &resourceapi.CELDeviceSelector{Expression: fmt.Sprintf("device.driver == %q", n.driver(kind))}
	return &resourceapi.DeviceClass{
		ObjectMeta: metav1.ObjectMeta{Name: n.driver(kind)},
		Spec: resourceapi.DeviceClassSpec{
			ExtendedResourceName: &name,
			Selectors:            []resourceapi.DeviceSelector{{CEL: selector}},
		},
	}
}

// slice publishes a node's devices of one kind. Unhealthy ones are tainted.
func (n names) slice(node shimkit.Node, kind string) *resourceapi.ResourceSlice {
	nodeName := n.legal(node.ID)
	slice := &resourceapi.ResourceSlice{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName + "." + n.driver(kind)},
		Spec: resourceapi.ResourceSliceSpec{
			Driver:   n.driver(kind),
			NodeName: &nodeName,
			Pool:     resourceapi.ResourcePool{Name: nodeName, ResourceSliceCount: 1},
		},
	}
	for _, id := range node.Resources[kind].IDs {
		device := resourceapi.Device{Name: n.legal(id)}
		if slices.Contains(node.Unhealthy[kind], id) {
			device.Taints = []resourceapi.DeviceTaint{
				{Key: domain + "/unhealthy", Effect: resourceapi.DeviceTaintEffectNoSchedule},
			}
		}
		slice.Spec.Devices = append(slice.Spec.Devices, device)
	}
	return slice
}

func (n names) pod(task shimkit.Task) *v1.Pod {
	name := n.legal(task.ID)
	pod := &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceDefault, UID: types.UID(name)},
		Spec:       v1.PodSpec{SchedulerName: v1.DefaultSchedulerName, Affinity: n.affinity(task.Constraints)},
	}
	n.setParts(&pod.Spec, task)
	return pod
}

func (n names) setParts(spec *v1.PodSpec, task shimkit.Task) {
	parts := task.Parts
	if len(parts) == 0 {
		parts = []shimkit.Part{{Phase: "main", Reservation: task.Reservation}}
	}
	spec.Containers, spec.InitContainers, spec.Overhead = nil, nil, nil
	for i, part := range parts {
		container := n.container(fmt.Sprintf("part-%d", i), part.Reservation)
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
			if spec.Overhead != nil {
				panic(shimkit.AdapterErrorf("a pod has only one overhead"))
			}
			spec.Overhead = container.Resources.Requests
		}
	}
}

// container gives extended resources a limit equal to the request, as the API demands.
func (n names) container(name string, counts shimkit.Counts) v1.Container {
	resources := v1.ResourceRequirements{Requests: n.list(counts), Limits: v1.ResourceList{}}
	for resourceName, quantity := range resources.Requests {
		if v1helper.IsExtendedResourceName(resourceName) {
			resources.Limits[resourceName] = quantity
		}
	}
	return v1.Container{Name: name, Resources: resources}
}

func (n names) affinity(constraints []shimkit.Constraint) *v1.Affinity {
	if len(constraints) == 0 {
		return nil
	}
	operators := map[string]v1.NodeSelectorOperator{"==": v1.NodeSelectorOpIn, "!=": v1.NodeSelectorOpNotIn}
	var term v1.NodeSelectorTerm
	for _, constraint := range constraints {
		term.MatchExpressions = append(term.MatchExpressions, v1.NodeSelectorRequirement{
			Key:      n.label(constraint.Label),
			Operator: operators[constraint.Op],
			Values:   []string{n.label(constraint.Value)},
		})
	}
	return requiring(term)
}

func requiring(term v1.NodeSelectorTerm) *v1.Affinity {
	required := &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{term}}
	return &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
}
