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
	tasks     []*task  // that have not ended, oldest first
	preempted []string // since the last observation
	troubles
}

func newCluster(history []shimkit.Step) (shimkit.Scheduler, error) {
	rand.Seed(1)
	c := &cluster{server: newAPIServer(), gpus: poolFor(shimkit.Singles(history...))}
	c.server.put(queues, rootQueue())
	c.server.put(queues, newQueue(shimkit.Queue{}))
	c.scheduler = startScheduler(c.server, c.gpus, &c.troubles)
	c.scheduler.runSession() // The scheduler is at work before the first node comes.
	return c, nil
}

func (c *cluster) Close() {
	c.scheduler.stop()
	c.releaseCalls()
}

func (c *cluster) OnRestart() error {
	c.Close()
	c.scheduler = startScheduler(c.server, c.gpus, &c.troubles)
	return nil
}

func (c *cluster) OnNode(node shimkit.NodeSpec) error {
	c.replaceStranded(func(name string) bool { return name == node.ID })
	c.server.put(nodes, newNode(node, c.gpus))
	return nil
}

// OnRemove also deletes the node's pods, as Kubernetes does.
func (c *cluster) OnRemove(node string) error {
	if !c.has(node) {
		return nil
	}
	check(c.server.Delete(nodes, "", node))
	synctest.Wait()
	for _, task := range c.tasks {
		if c.pod(task.ID).Spec.NodeName == node {
			c.replace(task)
		}
	}
	if !c.disturbed { // The scheduler may yet hand out the cards that it knows of.
		c.gpus.forget(node)
	}
	return nil
}

func (c *cluster) has(node string) bool { return find[*v1.Node](c.server, nodes, "", node) != nil }

func (c *cluster) OnQuotas(tree []shimkit.Queue) error {
	for _, queue := range tree {
		c.server.put(queues, newQueue(queue))
	}
	return nil
}

func (c *cluster) Observe() (shimkit.Observation, error) {
	c.settle()
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, task := range c.tasks {
		if pod := c.pod(task.ID); !c.runs(task) {
			seen.Pending = append(seen.Pending, task.ID)
		} else {
			seen.Running[task.ID] = shimkit.Placement{Node: pod.Spec.NodeName, Assignment: c.assignment(pod)}
		}
	}
	return seen, nil
}

func (c *cluster) Preempted() (tasks []string) {
	tasks, c.preempted = c.preempted, nil
	return tasks
}

// settle runs sessions until they neither bind nor evict.
func (c *cluster) settle() {
	fruitless := 0
	for range maxSessions {
		troubles := len(c.ofCalls)
		done := c.cycle()
		if fruitless++; len(done.bound)+len(done.evicted) > 0 || len(c.ofCalls) < troubles {
			fruitless = 0
		}
		if fruitless > retries || fruitless > 0 && !done.unfinished || shimkit.Restless(c.preempted) {
			return
		}
	}
	panic(shimkit.Nonsensef("the scheduler still binds pods after %d sessions", maxSessions))
}

func (c *cluster) cycle() deeds {
	synctest.Wait()
	c.scheduler.runSession()
	pass(bindPeriod)
	if c.scheduler.cutOff {
		check(c.OnRestart())
	}
	return c.respond()
}

// respond starts the pods that the scheduler has bound, and replaces those that it has evicted.
func (c *cluster) respond() deeds {
	done := c.server.takeDeeds()
	for _, id := range done.bound {
		c.startPod(id)
	}
	slices.Sort(done.evicted)
	for _, id := range done.evicted {
		c.createPod(c.task(id), "")
	}
	c.preempted = append(c.preempted, done.evicted...)
	return done
}

func (c *cluster) startPod(id string) {
	if pod := c.pod(id); pod != nil && !c.has(pod.Spec.NodeName) {
		c.task(id).stranded = true
	} else if pod != nil {
		pod.Status.Phase = v1.PodRunning
		c.gpus.handOver(pod)
		c.server.put(pods, pod)
		synctest.Wait()
	}
}

// assignment is what the cache charges a pod's node for it, or will once it has the news, and the GPUs that
// are written on the pod.
func (c *cluster) assignment(pod *v1.Pod) shimkit.Resources {
	held := shimkit.Resources{}
	if c.server.holding {
		held = charged(api.NewTaskInfo(pod).Resreq)
	} else if node := c.scheduler.cache.Nodes[pod.Spec.NodeName]; node != nil {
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
