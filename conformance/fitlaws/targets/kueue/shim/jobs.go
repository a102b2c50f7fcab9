package main

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"time"

	"fitlaws/shimkit"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/workload"
)

// job is a task or a gang. This file does for its Workload what Kueue's integration with a kind of job does.
type job struct {
	key  client.ObjectKey
	pods [][]string // for each pod set, the tasks that have not ended
}

func (j *job) tasks() []string { return slices.Concat(j.pods...) }

func (c *cluster) OnSubmit(task shimkit.TaskSpec) error {
	return c.OnGang(shimkit.Gang{Tasks: []shimkit.TaskSpec{task}})
}

// OnGang makes one pod set of the members that ask for the same.
func (c *cluster) OnGang(gang shimkit.Gang) error {
	first := gang.Tasks[0]
	priority := int32(first.Priority)
	if int64(priority) != first.Priority {
		return shimkit.Refused(fmt.Errorf("the priority %d has more than 32 bits", first.Priority))
	}
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Name: c.legal(first.ID), Namespace: namespace},
		Spec:       kueue.WorkloadSpec{QueueName: kueue.LocalQueueName(c.legal(first.Queue)), Priority: &priority},
	}
	j := &job{key: client.ObjectKeyFromObject(wl)}
	var shapes []shimkit.Counts
	for _, task := range gang.Tasks {
		i := slices.IndexFunc(shapes, func(shape shimkit.Counts) bool { return maps.Equal(shape, task.Reservation) })
		if i < 0 {
			i, shapes, j.pods = len(shapes), append(shapes, task.Reservation), append(j.pods, nil)
			wl.Spec.PodSets = append(wl.Spec.PodSets, c.podSet(task))
		}
		j.pods[i] = append(j.pods[i], task.ID)
		wl.Spec.PodSets[i].Count++
	}
	c.jobs = append(c.jobs, j)
	return c.api.Create(ctx, wl)
}

func (c *cluster) podSet(task shimkit.TaskSpec) kueue.PodSet {
	requests := corev1.ResourceList{}
	for kind, amount := range task.Reservation {
		requests[c.resource(kind)] = quantity(amount)
	}
	container := corev1.Container{Name: "main", Resources: corev1.ResourceRequirements{Requests: requests, Limits: requests}}
	return kueue.PodSet{
		Name:     kueue.PodSetReference(c.legal(task.ID)),
		Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}},
	}
}

func (c *cluster) workload(j *job) *kueue.Workload {
	wl := &kueue.Workload{}
	check(c.api.Get(ctx, j.key, wl))
	return wl
}

// OnFinish gives back one pod while others remain. With the last, a Workload that runs is finished and one
// that waits is deleted.
func (c *cluster) OnFinish(task string) error {
	at := slices.IndexFunc(c.jobs, func(j *job) bool { return slices.Contains(j.tasks(), task) })
	if at < 0 {
		return nil
	}
	j := c.jobs[at]
	wl := c.workload(j)
	var ended []kueue.ReclaimablePod
	for i, set := range wl.Spec.PodSets {
		j.pods[i] = slices.DeleteFunc(j.pods[i], func(other string) bool { return other == task })
		if count := set.Count - int32(len(j.pods[i])); count > 0 {
			ended = append(ended, kueue.ReclaimablePod{Name: set.Name, Count: count})
		}
	}
	if len(j.tasks()) > 0 {
		return workload.UpdateReclaimablePods(ctx, c.api, wl, ended)
	}
	c.jobs = slices.Delete(c.jobs, at, at+1)
	if workload.IsAdmitted(wl) {
		return workload.Finish(ctx, c.api, wl, kueue.WorkloadFinishedReasonSucceeded, "", clock.RealClock{})
	}
	return c.api.Delete(ctx, wl)
}

// stopIfEvicted ends the job's pods at once, and so gives up its quota.
func (c *cluster) stopIfEvicted(j *job) {
	wl := c.workload(j)
	if !workload.IsEvicted(wl) || !workload.HasQuotaReservation(wl) {
		return
	}
	why := *meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadEvicted)
	preempted := why.Reason == kueue.WorkloadEvictedByPreemption
	if preempted {
		c.preempted = append(c.preempted, j.tasks()...)
	}
	check(workload.PatchAdmissionStatus(ctx, c.api, wl, clock.RealClock{}, func(wl *kueue.Workload) (bool, error) {
		workload.SetRequeuedCondition(wl, why.Reason, why.Message, preempted)
		workload.UnsetQuotaReservationWithCondition(wl, "Pending", why.Message, time.Now())
		return true, nil
	}))
}

// observe gives each pod an even part of what the admission records for its pod set.
func (c *cluster) observe(j *job, seen *shimkit.Observation) {
	wl := c.workload(j)
	if !workload.IsAdmitted(wl) {
		seen.Pending = append(seen.Pending, j.tasks()...)
		return
	}
	for i, set := range wl.Status.Admission.PodSetAssignments {
		for nth, task := range j.pods[i] {
			if nth >= int(*set.Count) {
				seen.Pending = append(seen.Pending, task)
				continue
			}
			held := shimkit.Resources{}
			for name, total := range set.ResourceUsage {
				each, _ := new(big.Rat).SetString(total.AsDec().String())
				each.Quo(each, big.NewRat(int64(*set.Count), 1))
				var amount shimkit.Number
				check(amount.UnmarshalJSON([]byte(each.FloatString(3))))
				held[c.kind(name)] = shimkit.Discrete(amount)
			}
			seen.Running[task] = shimkit.Placement{Assignment: held}
		}
	}
}
