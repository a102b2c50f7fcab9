package main

import (
	"context"
	"fmt"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// A pod whose sidecar and main container each ask for a GPU is charged for two and given one.
func sidecarGPUsNotSummed() (bool, string) {
	always := v1.ContainerRestartPolicyAlways
	sidecar := container("sidecar", list(gpushare.VolcanoGPUNumber, "1"))
	sidecar.RestartPolicy = &always
	both := pod(list(gpushare.VolcanoGPUNumber, "1"))
	both.Spec.InitContainers = []v1.Container{sidecar}

	pool := gpushare.NewGPUDevices("n1", gpuNode("2"))
	if err := pool.Allocate(client{}, both); err != nil {
		return false, err.Error()
	}
	given := 0
	for _, card := range pool.Device {
		given += len(card.PodMap)
	}
	charged := api.NewTaskInfo(both).Resreq.Get(gpushare.VolcanoGPUNumber) / 1000
	return float64(given) < charged, fmt.Sprintf("charged for %v GPUs, given %d", charged, given)
}

// An API server that accepts Allocate's patch.
type (
	client     struct{ kubernetes.Interface }
	coreClient struct{ corev1.CoreV1Interface }
	podClient  struct{ corev1.PodInterface }
)

func (client) CoreV1() corev1.CoreV1Interface { return coreClient{} }

func (coreClient) Pods(string) corev1.PodInterface { return podClient{} }

func (podClient) Patch(
	context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string,
) (*v1.Pod, error) {
	return pod(nil), nil
}
