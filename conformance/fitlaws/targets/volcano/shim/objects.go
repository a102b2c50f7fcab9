package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"fitlaws/shimkit"
)

// manyPods stands for no limit.
const manyPods = 1 << 20

func newNode(node shimkit.NodeSpec, gpus gpuPool) *v1.Node {
	capacity := resourceList(discrete(node.Resources))
	capacity[v1.ResourcePods] = whole(manyPods)
	if node.MaxTasks != nil {
		capacity[v1.ResourcePods] = whole(*node.MaxTasks)
	}
	result := &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.ID}, Status: v1.NodeStatus{Capacity: capacity}}
	result.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionTrue}}
	if node.Resources[gpuKind].Named {
		gpus.advertise(result, node)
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

func rootQueue() *v1beta1.Queue {
	return &v1beta1.Queue{
		ObjectMeta: metav1.ObjectMeta{Name: "root"},
		Spec:       v1beta1.QueueSpec{Weight: 1, Reclaimable: new(bool)},
		Status:     v1beta1.QueueStatus{State: v1beta1.QueueStateOpen},
	}
}

// queueName keeps a history's queues apart from Volcano's own two.
func queueName(id string) string {
	if id == "" {
		return "default"
	}
	return "queue-" + id
}

// newQueue is a queue as Volcano's webhook and controller leave it: reclaimable, below the root, and open.
func newQueue(queue shimkit.Queue) *v1beta1.Queue {
	reclaimable, parent := true, "root"
	if queue.Parent != "" {
		parent = queueName(queue.Parent)
	}
	return &v1beta1.Queue{
		ObjectMeta: metav1.ObjectMeta{Name: queueName(queue.ID)},
		Spec: v1beta1.QueueSpec{
			Parent:      parent,
			Weight:      1,
			Reclaimable: &reclaimable,
			Deserved:    resourceList(queue.Guarantee),
			Capability:  resourceList(queue.Limit),
		},
		Status: v1beta1.QueueStatus{State: v1beta1.QueueStateOpen},
	}
}

func className(priority int64) string { return fmt.Sprint("priority", priority) }

func newPriorityClass(priority int64) *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: className(priority)}, Value: int32(priority)}
}

// newPodGroup has no minResources, with which a group would hold quota while it waits for a node.
func newPodGroup(name string, minimum int, member shimkit.TaskSpec) *v1beta1.PodGroup {
	return &v1beta1.PodGroup{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: v1beta1.PodGroupSpec{
			MinMember:         int32(minimum),
			Queue:             queueName(member.Queue),
			PriorityClassName: className(member.Priority),
		},
		Status: v1beta1.PodGroupStatus{Phase: v1beta1.PodGroupPending},
	}
}

func newPod(task *task, gpus gpuPool) *v1.Pod {
	pod := &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   namespace,
			Name:        task.ID,
			Annotations: map[string]string{v1beta1.KubeGroupNameAnnotationKey: task.group},
		},
		Spec:   podSpec(task.TaskSpec, gpus),
		Status: v1.PodStatus{Phase: v1.PodPending},
	}
	priority := int32(task.Priority)
	pod.Spec.Priority, pod.Spec.PriorityClassName = &priority, className(task.Priority)
	if task.pinnedTo != "" {
		name := v1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: v1.NodeSelectorOpIn, Values: []string{task.pinnedTo}}
		only := &v1.NodeSelector{NodeSelectorTerms: []v1.NodeSelectorTerm{{MatchFields: []v1.NodeSelectorRequirement{name}}}}
		pod.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: only}}
	}
	return pod
}

func podSpec(task shimkit.TaskSpec, gpus gpuPool) v1.PodSpec {
	parts := task.Parts
	if len(parts) == 0 {
		parts = []shimkit.Part{{Phase: "main", Reservation: task.Reservation}}
	}
	spec := v1.PodSpec{SchedulerName: schedulerName}
	for i, part := range parts {
		list := gpus.request(part.Reservation, task.DeviceMemory)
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
