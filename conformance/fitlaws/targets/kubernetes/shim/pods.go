package main

import (
	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	schedulingapi "k8s.io/api/scheduling/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	resourceclient "k8s.io/client-go/kubernetes/typed/resource/v1"
)

func (c *cluster) pods() corev1client.PodInterface {
	return c.api.CoreV1().Pods(metav1.NamespaceDefault)
}

func (c *cluster) claims() resourceclient.ResourceClaimInterface {
	return c.api.ResourceV1().ResourceClaims(metav1.NamespaceDefault)
}

func (c *cluster) OnSubmit(task shimkit.TaskSpec) error {
	c.submit(task, func(*v1.PodSpec) {})
	return nil
}

// OnGang makes a PodGroup and then its pods, as a workload's controller does. A gang that needs all its
// members asks to be preempted as a whole.
func (c *cluster) OnGang(gang shimkit.Gang) error {
	group := &schedulingapi.PodGroup{ObjectMeta: metav1.ObjectMeta{Name: c.legal(gang.ID), Namespace: metav1.NamespaceDefault}}
	group.Spec.SchedulingPolicy.Gang = &schedulingapi.GangSchedulingPolicy{MinCount: int32(gang.Min)}
	group.Spec.Priority = priority(gang.Tasks[0])
	group.Spec.DisruptionMode = &schedulingapi.DisruptionMode{Single: &schedulingapi.SingleDisruptionMode{}}
	if gang.Min == len(gang.Tasks) {
		group.Spec.DisruptionMode = &schedulingapi.DisruptionMode{All: &schedulingapi.AllDisruptionMode{}}
	}
	must(c.api.SchedulingV1beta1().PodGroups(group.Namespace).Create(ctx, group, metav1.CreateOptions{}))
	for _, task := range gang.Tasks {
		c.submit(task, func(spec *v1.PodSpec) { spec.SchedulingGroup = &v1.PodSchedulingGroup{PodGroupName: &group.Name} })
	}
	return nil
}

func (c *cluster) OnResize(task string, reservation shimkit.Counts) error {
	pod, err := c.pods().Get(ctx, c.podOf[task], metav1.GetOptions{})
	if found(err) {
		c.setParts(&pod.Spec, shimkit.Task{Reservation: reservation})
		must(c.pods().Update(ctx, pod, metav1.UpdateOptions{}))
	}
	return nil
}

func (c *cluster) submit(task shimkit.TaskSpec, adjust func(*v1.PodSpec)) {
	whole, shares := c.splitShares(task)
	pod := c.pod(whole)
	pod.Spec.Priority = priority(task)
	adjust(&pod.Spec)
	c.createPod(task.ID, pod, shares)
}

// priority is what admission would copy from a PriorityClass.
func priority(task shimkit.TaskSpec) *int32 {
	value := int32(task.Priority)
	if int64(value) != task.Priority {
		panic(shimkit.AdapterErrorf("the priority %d does not fit 32 bits", task.Priority))
	}
	return &value
}

// createPod gives the pod a claim of its own for its shares, if it has any.
func (c *cluster) createPod(task string, pod *v1.Pod, shares []resourceapi.DeviceRequest) {
	c.names[pod.Name], c.podOf[task] = task, pod.Name
	if len(shares) > 0 {
		owner := metav1.NewControllerRef(pod, v1.SchemeGroupVersion.WithKind("Pod"))
		claim := &resourceapi.ResourceClaim{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace, OwnerReferences: []metav1.OwnerReference{*owner}},
			Spec:       resourceapi.ResourceClaimSpec{Devices: resourceapi.DeviceClaim{Requests: shares}},
		}
		must(c.claims().Create(ctx, claim, metav1.CreateOptions{}))
		pod.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "shares", ResourceClaimName: &claim.Name}}
	}
	must(c.pods().Create(ctx, pod, metav1.CreateOptions{}))
}
