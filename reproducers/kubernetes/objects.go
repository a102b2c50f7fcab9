package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1 "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"
	"k8s.io/utils/ptr"
)

// pod has one container for each amount of memory.
func pod(name string, memory ...string) *v1.Pod {
	pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name), ResourceVersion: "1"}}
	for i, amount := range memory {
		requests := v1.ResourceList{v1.ResourceMemory: resource.MustParse(amount)}
		pod.Spec.Containers = append(pod.Spec.Containers, v1.Container{
			Name: fmt.Sprint("c", i), Image: "pause", Resources: v1.ResourceRequirements{Requests: requests},
		})
	}
	corev1.SetObjectDefaults_Pod(pod)
	return pod
}

const gpu = "example.com/gpu"

func gpuPod(name string) *v1.Pod {
	wanting, one := pod(name, "1Gi"), resource.MustParse("1")
	wanting.Spec.Containers[0].Resources.Limits = v1.ResourceList{gpu: one}
	wanting.Spec.Containers[0].Resources.Requests[gpu] = one
	return wanting
}

func node(memory string, pods ...*v1.Pod) *framework.NodeInfo {
	allocatable := v1.ResourceList{v1.ResourceMemory: resource.MustParse(memory), v1.ResourcePods: resource.MustParse("110")}
	info := framework.NewNodeInfo(pods...)
	info.SetNode(&v1.Node{Status: v1.NodeStatus{Allocatable: allocatable}})
	return info
}

func namedNode(name, memory string) *v1.Node {
	named := node(memory).Node()
	named.Name = name
	return named
}

// oneDevice gives the node n1 a device, which DRA provides as an extended resource.
func oneDevice(name string) (*resourceapi.DeviceClass, *resourceapi.ResourceSlice) {
	class := &resourceapi.DeviceClass{
		ObjectMeta: metav1.ObjectMeta{Name: "gpu"},
		Spec:       resourceapi.DeviceClassSpec{ExtendedResourceName: &name},
	}
	slice := &resourceapi.ResourceSlice{
		ObjectMeta: metav1.ObjectMeta{Name: "n1"},
		Spec: resourceapi.ResourceSliceSpec{
			Driver:   "example.com",
			NodeName: ptr.To("n1"),
			Pool:     resourceapi.ResourcePool{Name: "n1", ResourceSliceCount: 1},
			Devices:  []resourceapi.Device{{Name: "a"}},
		},
	}
	return class, slice
}

func fits(pod *v1.Pod, node *framework.NodeInfo) bool {
	return len(noderesources.Fits(pod, node, nil, noderesources.ResourceRequestsOptions{})) == 0
}

// creating and resizing say what the API's validation makes of a request. Admission plugins do not run.
func creating(pod *v1.Pod) string {
	return verdict(validation.ValidatePodCreate(internal(pod), validation.PodValidationOptions{}))
}

func resizing(old, new *v1.Pod) string {
	return verdict(validation.ValidatePodResize(internal(new), internal(old), validation.PodValidationOptions{}))
}

func verdict(errors field.ErrorList) string {
	if len(errors) > 0 {
		return fmt.Sprint("validation refuses it: ", errors.ToAggregate())
	}
	return "validation accepts it"
}

func internal(pod *v1.Pod) *core.Pod {
	var converted core.Pod
	if err := corev1.Convert_v1_Pod_To_core_Pod(pod, &converted, nil); err != nil {
		panic(err)
	}
	return &converted
}
