package main

import (
	"slices"
	"testing/synctest"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"fitlaws/shimkit"
)

// task is what a controller knows of a pod that it keeps alive.
type task struct {
	shimkit.TaskSpec
	group    string
	pinnedTo string
	stranded bool // its pod was bound to a node that had gone, so that no kubelet starts it
}

func (c *cluster) OnSubmit(spec shimkit.TaskSpec) error {
	c.createPod(c.enrol("task-"+spec.ID, 1, spec)[0], "")
	return nil
}

func (c *cluster) OnGang(gang shimkit.Gang) error {
	for _, member := range c.enrol("gang-"+gang.ID, gang.Min, gang.Tasks...) {
		c.createPod(member, "")
	}
	return nil
}

func (c *cluster) OnPinned(spec shimkit.TaskSpec, node string) error {
	pinned := c.enrol("task-"+spec.ID, 1, spec)[0]
	pinned.pinnedTo = node
	c.createPod(pinned, "")
	return nil
}

func (c *cluster) OnBound(spec shimkit.TaskSpec, node string) error {
	c.createPod(c.enrol("task-"+spec.ID, 1, spec)[0], node)
	return nil
}

// enrol makes a group, whose members have no pods yet.
func (c *cluster) enrol(group string, minimum int, specs ...shimkit.TaskSpec) (members []*task) {
	c.server.put(priorityClasses, newPriorityClass(specs[0].Priority))
	c.server.put(podGroups, newPodGroup(group, minimum, specs[0]))
	for _, spec := range specs {
		members = append(members, &task{TaskSpec: spec, group: group})
	}
	c.tasks = append(c.tasks, members...)
	return members
}

// createPod leaves the pod to the scheduler, unless it is given a node.
func (c *cluster) createPod(task *task, node string) {
	pod := newPod(task, c.gpus)
	if node != "" {
		pod.Spec.NodeName, pod.Status.Phase = node, v1.PodRunning
	}
	task.stranded = false
	c.server.put(pods, pod)
	synctest.Wait() // A fake watch holds few events.
}

// replace deletes a task's pod, and makes another unless it was cancelled.
func (c *cluster) replace(task *task) {
	cancelled := c.pod(task.ID).DeletionTimestamp != nil
	check(c.server.Delete(pods, namespace, task.ID))
	if cancelled {
		c.forget(task)
	} else {
		c.createPod(task, "")
	}
}

func (c *cluster) replaceStranded(on func(node string) bool) {
	for _, task := range c.tasks {
		if task.stranded && on(c.pod(task.ID).Spec.NodeName) {
			c.replace(task)
		}
	}
}

func (c *cluster) OnFinish(id string) error { return c.end(id, v1.PodSucceeded) }

func (c *cluster) OnFail(id string) error { return c.end(id, v1.PodFailed) }

// end leaves a pod that ran in the API, as a Job does, unless it is being deleted.
func (c *cluster) end(id string, phase v1.PodPhase) error {
	ended := c.task(id)
	if ended == nil {
		return nil
	}
	pod := c.pod(id)
	if c.runs(ended) {
		pod.Status.Phase = phase
		c.server.put(pods, pod)
	}
	if !c.runs(ended) || pod.DeletionTimestamp != nil {
		check(c.server.Delete(pods, namespace, id))
	}
	c.forget(ended)
	return nil
}

// forget removes a group with its last member.
func (c *cluster) forget(ended *task) {
	c.tasks = slices.DeleteFunc(slices.Clone(c.tasks), func(other *task) bool { return other == ended })
	if !slices.ContainsFunc(c.tasks, func(other *task) bool { return other.group == ended.group }) {
		check(c.server.Delete(podGroups, namespace, ended.group))
	}
}

// OnCancel is a graceful deletion. A pod that does not run needs no grace.
func (c *cluster) OnCancel(id string) error {
	if task := c.task(id); task == nil || !c.runs(task) {
		return c.OnFinish(id)
	}
	if pod := c.pod(id); pod.DeletionTimestamp == nil {
		pod.DeletionTimestamp = &metav1.Time{Time: time.Now().Add(v1.DefaultTerminationGracePeriodSeconds * time.Second)}
		c.server.put(pods, pod)
	}
	return nil
}

func (c *cluster) OnResize(id string, reservation shimkit.Counts) error {
	if task := c.task(id); task != nil {
		task.Task = shimkit.Task{ID: id, Reservation: reservation}
		pod, resized := c.pod(id), newPod(task, c.gpus).Spec
		resized.NodeName = pod.Spec.NodeName
		pod.Spec = resized
		c.server.put(pods, pod)
	}
	return nil
}

func (c *cluster) runs(task *task) bool { return c.pod(task.ID).Spec.NodeName != "" && !task.stranded }

func (c *cluster) pod(id string) *v1.Pod { return find[*v1.Pod](c.server, pods, namespace, id) }

func (c *cluster) task(id string) *task {
	if i := slices.IndexFunc(c.tasks, func(task *task) bool { return task.ID == id }); i >= 0 {
		return c.tasks[i]
	}
	return nil
}
