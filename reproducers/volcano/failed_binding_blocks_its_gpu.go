package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"volcano.sh/apis/pkg/apis/scheduling/v1beta1"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

type failingBinder struct{ calls atomic.Int32 }

func (b *failingBinder) Bind(_ kubernetes.Interface, tasks []*api.TaskInfo) map[api.TaskID]string {
	b.calls.Add(1)
	return map[api.TaskID]string{tasks[0].UID: "the request timed out"}
}

// The cache runs with its informers. A pod whose binding fails should be tried again.
func failedBindingBlocksItsGPU() (bool, string) {
	c, binder := newCluster(wholeGPUs, gpuNode("1")), &failingBinder{}
	c.cache.Binder = binder
	c.cache.Run(nil)
	c.group("t1", "default", 0, 1)
	wanting := pod(list(gpushare.VolcanoGPUNumber, "1"))
	wanting.Spec.SchedulerName = "volcano"
	wanting.Annotations = map[string]string{v1beta1.KubeGroupNameAnnotationKey: "t1"}
	_, err := c.stored.Create(context.TODO(), wanting, metav1.CreateOptions{})
	must(err)
	for range 30 {
		time.Sleep(100 * time.Millisecond)
		c.session()
	}
	return binder.calls.Load() == 1, fmt.Sprintf("%d attempts to bind in 30 sessions", binder.calls.Load())
}
