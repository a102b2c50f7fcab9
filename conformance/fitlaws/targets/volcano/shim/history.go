package main

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"volcano.sh/volcano/pkg/scheduler/api"

	"fitlaws/shimkit"
)

// cluster is what Kubernetes stores, beside the NodeInfos that Volcano's cache would keep.
type cluster struct {
	nodes map[string]*v1.Node
	pods  []*v1.Pod // oldest first
	cards map[string]*cards
	cache map[string]*api.NodeInfo
}

func history(events []shimkit.Event) ([]shimkit.Observation, error) {
	c := &cluster{nodes: map[string]*v1.Node{}, cards: map[string]*cards{}, cache: map[string]*api.NodeInfo{}}
	var observations []shimkit.Observation
	for _, event := range events {
		if err := c.play(event); err != nil {
			return nil, err
		}
		if err := c.session(); err != nil {
			return nil, err
		}
		observations = append(observations, c.observe())
	}
	return observations, nil
}

func (c *cluster) play(event shimkit.Event) error {
	switch event.Kind {
	case "node":
		c.setNode(event.Node)
	case "remove":
		delete(c.nodes, event.NodeID)
		delete(c.cards, event.NodeID)
		delete(c.cache, event.NodeID)
		// Kubernetes deletes the pods of a node that is gone.
		c.pods = slices.DeleteFunc(c.pods, func(pod *v1.Pod) bool { return pod.Spec.NodeName == event.NodeID })
	case "submit":
		c.pods = append(c.pods, newPod(event.Task))
	case "finish":
		if i := c.find(event.TaskID); i >= 0 {
			c.forget(c.pods[i])
			c.pods = slices.Delete(c.pods, i, i+1)
		}
	case "resize":
		return c.resize(event.TaskID, event.Reservation)
	case "restart":
		return c.restart()
	}
	return nil
}

func (c *cluster) find(id string) int {
	return slices.IndexFunc(c.pods, func(pod *v1.Pod) bool { return pod.Name == id })
}

func (c *cluster) setNode(described shimkit.Node) {
	id := described.ID
	if c.cards[id] == nil {
		c.cards[id] = &cards{}
	}
	c.nodes[id] = newNode(described, c.cards[id])
	if known := c.cache[id]; known != nil {
		known.SetNode(c.nodes[id])
	} else {
		c.cache[id] = api.NewNodeInfo(c.nodes[id])
	}
}

// learn and forget are the cache's addTask and deleteTask. To the cache, a pod's update is one of each.
func (c *cluster) learn(pod *v1.Pod) error {
	if node := c.cache[pod.Spec.NodeName]; node != nil {
		return node.AddTask(api.NewTaskInfo(pod.DeepCopy()))
	}
	return nil
}

func (c *cluster) forget(pod *v1.Pod) {
	if node := c.cache[pod.Spec.NodeName]; node != nil {
		node.RemoveTask(api.NewTaskInfo(pod))
	}
}

func (c *cluster) resize(id string, reservation shimkit.Counts) error {
	i := c.find(id)
	if i < 0 {
		return nil
	}
	pod := c.pods[i]
	c.forget(pod)
	node := pod.Spec.NodeName
	pod.Spec = podSpec(shimkit.Task{Reservation: reservation})
	pod.Spec.NodeName = node
	return c.learn(pod)
}

func (c *cluster) restart() error {
	c.cache = map[string]*api.NodeInfo{}
	for id, node := range c.nodes {
		c.cache[id] = api.NewNodeInfo(node)
	}
	for _, pod := range c.pods {
		if err := c.learn(pod); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) observe() shimkit.Observation {
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for id, node := range c.cache {
		for _, task := range node.Tasks {
			assignment := charged(task.Resreq)
			if held := c.cards[id].heldBy(task.Pod); len(held) > 0 {
				assignment[gpuKind] = shimkit.Named(held...)
			}
			seen.Running[task.Name] = shimkit.Placement{Node: id, Assignment: assignment}
		}
	}
	for _, pod := range c.pods {
		if pod.Spec.NodeName == "" {
			seen.Pending = append(seen.Pending, pod.Name)
		}
	}
	return seen
}
