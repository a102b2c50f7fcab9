package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"volcano.sh/apis/pkg/apis/scheduling/v1beta1"
	"volcano.sh/volcano/pkg/scheduler"
	_ "volcano.sh/volcano/pkg/scheduler/actions"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/cache"
	"volcano.sh/volcano/pkg/scheduler/framework"
	"volcano.sh/volcano/pkg/scheduler/metrics"
	"volcano.sh/volcano/pkg/scheduler/util"
)

// The capacity plugin's guide, with preempt and one pool of GPUs.
const configuration = `
actions: "enqueue, allocate, backfill, reclaim, preempt"
tiers:
- plugins:
  - name: priority
  - name: gang
    enablePreemptable: false
  - name: conformance
- plugins:
  - name: drf
    enablePreemptable: false
  - name: predicates
  - name: deviceshare
    arguments: {%s: true}
  - name: capacity
    enableHierarchy: true
  - name: nodeorder
  - name: binpack
`

const (
	wholeGPUs = "deviceshare.GPUNumberEnable"
	vGPUs     = "deviceshare.VGPUEnable"
)

// cluster calls the cache's event handlers as its informers would. An evicted pod is replaced at once.
type cluster struct {
	util.FakeStatusUpdater
	cache     *cache.SchedulerCache
	pool      string
	stored    corev1.PodInterface
	known     map[string]*v1.Pod // as the cache last heard
	nominated sync.Map           // pod → node
	evicted   []string
	clock     int64
}

// startingCluster has a scheduler that has not yet run a session.
func startingCluster(pool string) *cluster {
	os.Unsetenv("KUBERNETES_SERVICE_HOST") // or deviceshare would look for its settings in a real cluster
	metrics.InitKubeSchedulerRelatedMetrics()
	c := &cluster{pool: pool, known: map[string]*v1.Pod{}}
	c.cache = cache.NewCustomMockSchedulerCache("volcano", nil, c, c, nil, &record.FakeRecorder{})
	c.stored = c.cache.Client().CoreV1().Pods("default")
	c.queue("root", nil, nil)
	c.queue("default", nil, nil)
	return c
}

func newCluster(pool string, nodes ...*v1.Node) *cluster {
	c := startingCluster(pool)
	c.run()
	for _, node := range nodes {
		must(c.cache.AddOrUpdateNode(node))
	}
	return c
}

func (c *cluster) meta(name string) metav1.ObjectMeta {
	c.clock++
	return metav1.ObjectMeta{Name: name, UID: types.UID(fmt.Sprint(c.clock)), CreationTimestamp: metav1.NewTime(time.Unix(c.clock, 0))}
}

func (c *cluster) queue(name string, deserved, capability v1.ResourceList) {
	c.cache.AddQueueV1beta1(&v1beta1.Queue{
		ObjectMeta: c.meta(name),
		Spec:       v1beta1.QueueSpec{Deserved: deserved, Capability: capability},
		Status:     v1beta1.QueueStatus{State: v1beta1.QueueStateOpen},
	})
}

// submit adds a pod in a group of its own, and runs the scheduler.
func (c *cluster) submit(name, queue string, priority int32, request v1.ResourceList) {
	c.group(name, queue, priority, 1)
	c.create(name, name, pod(request).Spec)
	c.run()
}

func (c *cluster) group(name, queue string, priority, minimum int32) {
	c.cache.AddPriorityClass(&schedulingv1.PriorityClass{ObjectMeta: c.meta(name), Value: priority})
	group := &v1beta1.PodGroup{ObjectMeta: c.meta(name), Spec: v1beta1.PodGroupSpec{MinMember: minimum, Queue: queue, PriorityClassName: name}}
	group.Namespace = "default"
	c.cache.AddPodGroupV1beta1(group)
}

func (c *cluster) create(name, group string, spec v1.PodSpec) {
	spec.NodeName = ""
	created := &v1.Pod{ObjectMeta: c.meta(name), Spec: spec, Status: v1.PodStatus{Phase: v1.PodPending}}
	created.Namespace, created.Annotations = "default", map[string]string{v1beta1.KubeGroupNameAnnotationKey: group}
	_, err := c.stored.Create(context.TODO(), created, metav1.CreateOptions{})
	must(err)
	c.known[name] = created
	c.cache.AddPod(created)
}

func (c *cluster) delete(name string) {
	must(c.stored.Delete(context.TODO(), name, metav1.DeleteOptions{}))
	c.cache.DeletePod(c.known[name])
	c.nominated.Delete(name)
	delete(c.known, name)
}

// terminate begins a pod's grace period.
func (c *cluster) terminate(name string) {
	stopping := c.get(name)
	stopping.DeletionTimestamp = &metav1.Time{Time: time.Now()}
	_, err := c.stored.Update(context.TODO(), stopping, metav1.UpdateOptions{})
	must(err)
	c.cache.UpdatePod(c.known[name], stopping)
	c.known[name] = stopping
}

func (c *cluster) get(name string) *v1.Pod {
	found, err := c.stored.Get(context.TODO(), name, metav1.GetOptions{})
	must(err)
	return found
}

func (c *cluster) runs(name string) bool { return c.get(name).Spec.NodeName != "" }

// Evict leaves the work to deliver, which sees the victim as Releasing.
func (c *cluster) Evict(*v1.Pod, string) error { return nil }

func (c *cluster) UpdatePodStatus(pod *v1.Pod) (*v1.Pod, error) {
	c.nominated.Store(pod.Name, pod.Status.NominatedNodeName)
	return pod, nil
}

func (c *cluster) run() {
	for range 20 {
		c.cycle()
	}
}

func (c *cluster) cycle() {
	c.session()
	c.deliver()
}

func (c *cluster) session() {
	actions, tiers, arguments, _, err := scheduler.UnmarshalSchedulerConf(fmt.Sprintf(configuration, c.pool))
	must(err)
	session := framework.OpenSession(c.cache, tiers, arguments)
	for _, action := range actions {
		action.Execute(session)
	}
	framework.CloseSession(session)
}

// deliver carries out a session's decisions, and tells the cache of every pod as it now is.
func (c *cluster) deliver() {
	for len(c.cache.BindFlowChannel) > 0 {
		task := (<-c.cache.BindFlowChannel).TaskInfo
		bound := c.get(task.Name)
		bound.Spec.NodeName, bound.Status.Phase = task.NodeName, v1.PodRunning
		bound.Annotations["volcano.sh/bind-phase"] = "success" // as the vGPU device plugin does
		_, err := c.stored.Update(context.TODO(), bound, metav1.UpdateOptions{})
		must(err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.known)) {
		now := c.get(name)
		group := now.Annotations[v1beta1.KubeGroupNameAnnotationKey]
		releasing := c.cache.Jobs[api.JobID("default/"+group)].Tasks[api.TaskID(now.UID)].Status == api.Releasing
		if releasing && now.DeletionTimestamp == nil {
			c.evicted = append(c.evicted, name)
			c.delete(name)
			c.create(name, group, now.Spec)
			continue
		}
		if node, nominated := c.nominated.Load(name); nominated {
			now.Status.NominatedNodeName = node.(string)
		}
		c.cache.UpdatePod(c.known[name], now)
		c.known[name] = now
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
