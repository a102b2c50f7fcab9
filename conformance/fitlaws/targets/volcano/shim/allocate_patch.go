//go:build !reservations

package main

import (
	"context"
	"encoding/json"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"

	"fitlaws/shimkit"
)

// allocateGPUs lets Volcano choose GPUs for the stored pod, which it does by patching its annotations.
func allocateGPUs(pool *gpushare.GPUDevices, stored *v1.Pod) error {
	return pool.Allocate(client{pod: stored}, stored.DeepCopy())
}

// client is as much of an API server as Allocate uses. client-go's fake one takes minutes to compile.
type client struct {
	kubernetes.Interface
	pod *v1.Pod
}

type coreClient struct {
	corev1.CoreV1Interface
	pod *v1.Pod
}

type podClient struct {
	corev1.PodInterface
	pod *v1.Pod
}

func (c client) CoreV1() corev1.CoreV1Interface { return coreClient{pod: c.pod} }

func (c coreClient) Pods(string) corev1.PodInterface { return podClient{pod: c.pod} }

func (c podClient) Patch(
	_ context.Context, _ string, _ types.PatchType, patch []byte, _ metav1.PatchOptions, _ ...string,
) (*v1.Pod, error) {
	var steps []struct{ Op, Path, Value string }
	if err := json.Unmarshal(patch, &steps); err != nil {
		return nil, err
	}
	for _, step := range steps {
		key, isAnnotation := strings.CutPrefix(step.Path, "/metadata/annotations/")
		if step.Op != "add" || !isAnnotation {
			panic(shimkit.AdapterErrorf("the adapter cannot apply the patch %s", patch))
		}
		metav1.SetMetaDataAnnotation(&c.pod.ObjectMeta, strings.ReplaceAll(key, "~1", "/"), step.Value)
	}
	return c.pod.DeepCopy(), nil
}
