package main

import (
	v1 "k8s.io/api/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api"

	"fitlaws/shimkit"
)

// session offers each waiting pod, oldest first, to each node of a snapshot of the cache.
func (c *cluster) session() error {
	var snapshot []*api.NodeInfo
	for _, id := range shimkit.Keys(c.cache) {
		if node := c.cache[id]; node.Ready() {
			snapshot = append(snapshot, node.Clone())
		}
	}
	for _, pod := range c.pods {
		if pod.Spec.NodeName != "" {
			continue
		}
		task := api.NewTaskInfo(pod.DeepCopy())
		for _, node := range snapshot {
			if !admits(node, task) {
				continue
			}
			if err := c.place(node, task, pod); err != nil {
				return err
			}
			break
		}
	}
	return nil
}

// admits makes the checks of the allocate action and the deviceshare plugin, in their order.
func admits(node *api.NodeInfo, task *api.TaskInfo) bool {
	if fits, _ := task.InitResreq.LessEqualWithResourcesName(node.FutureIdle(), api.Zero); !fits {
		return false
	}
	if pool := gpusFor(node, task.Pod); pool != nil && !gpusAdmit(pool, task.Pod) {
		return false
	}
	return task.InitResreq.LessEqual(node.Idle, api.Zero)
}

// place takes a task through its states: allocated in the snapshot, binding in the cache, then running.
func (c *cluster) place(node *api.NodeInfo, task *api.TaskInfo, stored *v1.Pod) error {
	task.Status = api.Allocated
	if err := node.AddTask(task); err != nil {
		return err
	}
	if pool := gpusFor(node, task.Pod); pool != nil {
		if err := allocateGPUs(pool, stored); err != nil {
			return err
		}
	}

	task.Status = api.Binding
	if c.cache[node.Name].AddTask(task) != nil {
		// The cache's own check has turned the task down, so it waits.
		return nil
	}

	stored.Spec.NodeName = node.Name
	stored.Status.Phase = v1.PodRunning
	c.cache[node.Name].RemoveTask(task)
	return c.learn(stored)
}
