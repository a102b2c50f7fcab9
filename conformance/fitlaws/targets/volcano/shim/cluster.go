package main

import (
	"math/rand"
	"slices"
	"testing/synctest"

	v1 "k8s.io/api/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api"

	"fitlaws/shimkit"
)

const (
	// maxSessions is far more than any history needs after one event.
	maxSessions = 1000
	// retries is how many more sessions follow one that left something unfinished. There must be a limit, as
	// each attempt to place a waiting gang on GPUs patches its pods.
	retries = 3
)

// cluster plays all that is around the scheduler: users, kubelets, and controllers that replace lost pods.
type cluster struct {
	server    *apiServer
	scheduler *scheduler
	gpus      gpuPool
	tasks     []*task // that have not ended, oldest first
	preempted []string
}

// task is what a controller knows of a pod that it keeps alive.
type task struct {
	shimkit.TaskSpec
	group string
}

func newCluster(history []shimkit.Step) (shimkit.Scheduler, error) {
	rand.Seed(1)
	c := &cluster{server: newAPIServer(), gpus: poolFor(history)}
	c.server.put(queues, rootQueue())
	c.server.put(queues, newQueue(shimkit.Queue{}))
	c.scheduler = startScheduler(c.server, c.gpus)
	c.scheduler.runSession() // The scheduler is at work before the first node comes.
	return c, nil
}

func (c *cluster) Close() { c.scheduler.stop() }

func (c *cluster) OnRestart() error {
	c.scheduler.stop()
	c.scheduler = startScheduler(c.server, c.gpus)
	return nil
}

func (c *cluster) OnNode(node shimkit.NodeSpec) error {
	c.server.put(nodes, newNode(node, c.gpus))
	return nil
}

// OnRemove also deletes the node's pods, as Kubernetes does.
func (c *cluster) OnRemove(node string) error {
	if find[*v1.Node](c.server, nodes, "", node) == nil {
		return nil
	}
	check(c.server.Delete(nodes, "", node))
	synctest.Wait()
	for _, task := range c.tasks {
		if c.pod(task.ID).Spec.NodeName == node {
			check(c.server.Delete(pods, namespace, task.ID))
			c.createPod(task)
		}
	}
	c.gpus.forget(node)
	return nil
}

func (c *cluster) OnQuotas(tree []shimkit.Queue) error {
	for _, queue := range tree {
		c.server.put(queues, newQueue(queue))
	}
	return nil
}

func (c *cluster) OnSubmit(spec shimkit.TaskSpec) error {
	c.submit("task-"+spec.ID, 1, spec)
	return nil
}

func (c *cluster) OnGang(gang shimkit.Gang) error {
	c.submit("gang-"+gang.ID, gang.Min, gang.Tasks...)
	return nil
}

func (c *cluster) submit(group string, minimum int, members ...shimkit.TaskSpec) {
	c.server.put(priorityClasses, newPriorityClass(members[0].Priority))
	c.server.put(podGroups, newPodGroup(group, minimum, members[0]))
	for _, spec := range members {
		member := &task{spec, group}
		c.tasks = append(c.tasks, member)
		c.createPod(member)
	}
}

func (c *cluster) createPod(task *task) {
	c.server.put(pods, newPod(task.TaskSpec, task.group, c.gpus))
	synctest.Wait() // A fake watch holds few events.
}

// OnFinish lets a running pod succeed, and deletes one that waits. A group goes with its last member.
func (c *cluster) OnFinish(id string) error {
	ended := c.task(id)
	if ended == nil {
		return nil
	}
	c.tasks = slices.DeleteFunc(c.tasks, func(other *task) bool { return other == ended })
	if pod := c.pod(id); pod.Spec.NodeName == "" {
		check(c.server.Delete(pods, namespace, id))
	} else {
		pod.Status.Phase = v1.PodSucceeded
		c.server.put(pods, pod)
	}
	if !slices.ContainsFunc(c.tasks, func(other *task) bool { return other.group == ended.group }) {
		check(c.server.Delete(podGroups, namespace, ended.group))
	}
	return nil
}

func (c *cluster) OnResize(id string, reservation shimkit.Counts) error {
	if task := c.task(id); task != nil {
		task.Task = shimkit.Task{ID: id, Reservation: reservation}
		pod, resized := c.pod(id), newPod(task.TaskSpec, task.group, c.gpus).Spec
		resized.NodeName = pod.Spec.NodeName
		pod.Spec = resized
		c.server.put(pods, pod)
	}
	return nil
}

func (c *cluster) Observe() (shimkit.Observation, error) {
	c.settle()
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, task := range c.tasks {
		if pod := c.pod(task.ID); pod.Spec.NodeName == "" {
			seen.Pending = append(seen.Pending, task.ID)
		} else {
			seen.Running[task.ID] = shimkit.Placement{Node: pod.Spec.NodeName, Assignment: c.assignment(pod)}
		}
	}
	return seen, nil
}

func (c *cluster) Preempted() []string { return c.preempted }

// settle runs sessions until they neither bind nor evict.
func (c *cluster) settle() {
	c.preempted = nil
	fruitless := 0
	for range maxSessions {
		synctest.Wait()
		c.scheduler.runSession()
		catchUp()
		done := c.server.takeDeeds()
		for _, id := range done.bound {
			c.startPod(id)
		}
		slices.Sort(done.evicted)
		for _, id := range done.evicted {
			c.createPod(c.task(id))
		}
		c.preempted = append(c.preempted, done.evicted...)
		if fruitless++; len(done.bound)+len(done.evicted) > 0 {
			fruitless = 0
		}
		if fruitless > retries || fruitless > 0 && !done.unfinished || shimkit.Restless(c.preempted) {
			return
		}
	}
	panic(shimkit.Nonsensef("the scheduler still binds pods after %d sessions", maxSessions))
}

func (c *cluster) startPod(id string) {
	if pod := c.pod(id); pod != nil {
		pod.Status.Phase = v1.PodRunning
		c.gpus.handOver(pod)
		c.server.put(pods, pod)
		synctest.Wait()
	}
}

// assignment is what the cache charges a pod's node for it, and the GPUs that are written on the pod.
func (c *cluster) assignment(pod *v1.Pod) shimkit.Resources {
	held := shimkit.Resources{}
	if node := c.scheduler.cache.Nodes[pod.Spec.NodeName]; node != nil {
		if known := node.Tasks[api.PodKey(pod)]; known != nil {
			held = charged(known.Resreq)
		}
	}
	if cards := c.gpus.heldBy(pod); len(cards) > 0 {
		slices.Sort(cards)
		held[gpuKind] = shimkit.Named(cards...)
	}
	return held
}

func (c *cluster) pod(id string) *v1.Pod { return find[*v1.Pod](c.server, pods, namespace, id) }

func (c *cluster) task(id string) *task {
	if i := slices.IndexFunc(c.tasks, func(task *task) bool { return task.ID == id }); i >= 0 {
		return c.tasks[i]
	}
	return nil
}
