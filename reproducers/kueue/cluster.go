package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/event"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	qcache "sigs.k8s.io/kueue/pkg/cache/queue"
	schdcache "sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/controller/core"
	"sigs.k8s.io/kueue/pkg/controller/core/indexer"
	"sigs.k8s.io/kueue/pkg/scheduler"
	"sigs.k8s.io/kueue/pkg/scheduler/preemption/expectations"
	"sigs.k8s.io/kueue/pkg/workload"
)

var ctx = context.Background()

// cluster runs the scheduler and the Workload controller's event handlers on controller-runtime's fake client.
type cluster struct {
	client.Client
	handlers *core.WorkloadReconciler
	timing   func(wl *kueue.Workload, write func()) // when a status reaches the API

	lock      sync.Mutex
	evictions map[string]int
}

type amounts map[corev1.ResourceName]string

const gpu = "example.com/gpu"

// newCluster has one cohort, with a ClusterQueue and a LocalQueue for each set of nominal quotas.
func newCluster(quotas map[string]amounts) *cluster {
	scheme := runtime.NewScheme()
	check(corev1.AddToScheme(scheme))
	check(kueue.AddToScheme(scheme))
	c := &cluster{evictions: map[string]int{}, timing: evictionsLast}
	c.Client = fake.NewClientBuilder().WithScheme(scheme).
		WithObjects(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "default"}}).
		WithStatusSubresource(&kueue.Workload{}).
		WithIndex(&corev1.LimitRange{}, indexer.LimitRangeHasContainerType, indexer.IndexLimitRangeHasContainerType).
		WithIndex(&kueue.LocalQueue{}, indexer.QueueClusterQueueKey, indexer.IndexQueueClusterQueue).
		WithIndex(&kueue.Workload{}, indexer.WorkloadQueueKey, indexer.IndexWorkloadQueue).
		WithIndex(&kueue.Workload{}, indexer.WorkloadClusterQueueKey, indexer.IndexWorkloadClusterQueue).
		WithInterceptorFuncs(interceptor.Funcs{SubResourcePatch: c.applyStatus}).Build()

	cache, requeuer, preemptions := schdcache.New(c), qcache.NewRequeuer(), expectations.New()
	queues := qcache.NewManager(c, cache, requeuer, qcache.WithPreemptionExpectations(preemptions))
	c.handlers = core.NewWorkloadReconciler(c, queues, cache, &record.FakeRecorder{}, core.WithPreemptionExpectations(preemptions))
	cache.AddOrUpdateResourceFlavor(ctrl.Log, &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "default"}})
	for name, nominal := range quotas {
		queue := clusterQueue(name, nominal)
		check(cache.AddClusterQueue(ctx, queue))
		check(queues.AddClusterQueue(ctx, queue))
		check(queues.AddLocalQueue(ctx, &kueue.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
			Spec:       kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(name)},
		}))
	}
	go requeuer.Start(ctx)
	check(scheduler.New(queues, cache, c, &record.FakeRecorder{}, scheduler.WithPreemptionExpectations(preemptions)).Start(ctx))
	return c
}

func clusterQueue(name string, nominal amounts) *kueue.ClusterQueue {
	group := kueue.ResourceGroup{Flavors: []kueue.FlavorQuotas{{Name: "default"}}}
	for kind, amount := range nominal {
		group.CoveredResources = append(group.CoveredResources, kind)
		group.Flavors[0].Resources = append(group.Flavors[0].Resources, kueue.ResourceQuota{Name: kind, NominalQuota: resource.MustParse(amount)})
	}
	return &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.ClusterQueueSpec{
		CohortName:        "all",
		NamespaceSelector: &metav1.LabelSelector{},
		QueueingStrategy:  kueue.BestEffortFIFO,
		ResourceGroups:    []kueue.ResourceGroup{group},
		Preemption: &kueue.ClusterQueuePreemption{
			WithinClusterQueue:  kueue.PreemptionPolicyLowerPriority,
			ReclaimWithinCohort: kueue.PreemptionPolicyAny,
		},
	}}
}

func podSet(name string, wanted amounts) kueue.PodSet {
	requests := corev1.ResourceList{}
	for kind, amount := range wanted {
		requests[kind] = resource.MustParse(amount)
	}
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Requests: requests}}}}
	return kueue.PodSet{Name: kueue.PodSetReference(name), Count: 1, Template: corev1.PodTemplateSpec{Spec: pod}}
}

// submit takes a second, which is the resolution of the time stamps that order the queues.
func (c *cluster) submit(name, queue string, priority int32, pods ...amounts) {
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name), CreationTimestamp: metav1.Now()},
		Spec:       kueue.WorkloadSpec{QueueName: kueue.LocalQueueName(queue), Priority: &priority},
	}
	for i, wanted := range pods {
		wl.Spec.PodSets = append(wl.Spec.PodSets, podSet(fmt.Sprint("set", i), wanted))
	}
	check(c.Create(ctx, wl))
	c.handlers.Create(event.TypedCreateEvent[*kueue.Workload]{Object: wl})
	time.Sleep(time.Second)
}

func (c *cluster) workload(name string) *kueue.Workload {
	wl := &kueue.Workload{}
	check(c.Get(ctx, client.ObjectKey{Namespace: "default", Name: name}, wl))
	return wl
}

func (c *cluster) runs(name string) bool { return workload.IsAdmitted(c.workload(name)) }

// evictionsLast lets an admission arrive before an eviction that was decided after it.
func evictionsLast(wl *kueue.Workload, write func()) {
	if workload.IsEvicted(wl) {
		time.Sleep(50 * time.Millisecond)
	}
	write()
}

func (c *cluster) applyStatus(_ context.Context, api client.Client, _ string, object client.Object, _ client.Patch, _ ...client.SubResourcePatchOption) error {
	wl := object.(*kueue.Workload)
	c.timing(wl, func() { c.write(api, wl) })
	return nil
}

// write replaces the status, as server-side apply does for its only owner, and tells the controller.
func (c *cluster) write(api client.Client, applied *kueue.Workload) {
	c.lock.Lock()
	defer c.lock.Unlock()
	old := c.workload(applied.Name)
	now := old.DeepCopy()
	now.Status = applied.Status
	check(api.Status().Update(ctx, now))
	c.handlers.Update(event.TypedUpdateEvent[*kueue.Workload]{ObjectOld: old, ObjectNew: now})
	if workload.IsEvicted(now) && !workload.IsEvicted(old) {
		c.evictions[now.Name]++
		time.AfterFunc(100*time.Millisecond, func() { c.stopIfEvicted(now.Name) })
	}
}

// stopIfEvicted is what a job's controller does once its pods have gone.
func (c *cluster) stopIfEvicted(name string) {
	check(workload.PatchAdmissionStatus(ctx, c, c.workload(name), clock.RealClock{}, func(wl *kueue.Workload) (bool, error) {
		return workload.IsEvicted(wl) && workload.UnsetQuotaReservationWithCondition(wl, "Pending", "", time.Now()), nil
	}))
}

// evicted waits until a Workload has been evicted so often, or for a minute, and says how often it was.
func (c *cluster) evicted(name string, enough int) (times int) {
	for began := time.Now(); times < enough && time.Since(began) < time.Minute; time.Sleep(10 * time.Millisecond) {
		c.lock.Lock()
		times = c.evictions[name]
		c.lock.Unlock()
	}
	return times
}
