package main

import (
	"slices"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// manager stands for Kubernetes. The core stores nothing, so after a restart it is told everything again:
// the nodes and tasks as they were last described, and each task's node as the core last reported it.
type manager struct {
	core         *core
	nodes        map[string]shimkit.Node
	submitted    []string
	reservations map[string]shimkit.Counts
	last         shimkit.Observation
}

func history(events []shimkit.Event) ([]shimkit.Observation, error) {
	core, err := startCore()
	if err != nil {
		return nil, err
	}
	m := &manager{core: core, nodes: map[string]shimkit.Node{}, reservations: map[string]shimkit.Counts{}}
	defer func() { m.core.stop() }()

	var observations []shimkit.Observation
	for _, event := range events {
		if err := m.play(event); err != nil {
			return nil, err
		}
		if err := m.core.settle(); err != nil {
			return nil, err
		}
		m.last = m.core.observe()
		observations = append(observations, m.last)
	}
	return observations, nil
}

func (m *manager) play(event shimkit.Event) error {
	switch event.Kind {
	case "node":
		_, known := m.nodes[event.NodeID]
		m.nodes[event.NodeID] = event.Node
		m.describe(event.Node, known)
	case "remove":
		delete(m.nodes, event.NodeID)
		m.core.reserve(event.NodeID, nil)
		m.core.sendNode(event.NodeID, si.NodeInfo_DECOMISSION, &si.NodeInfo{})
	case "submit":
		m.submitted = append(m.submitted, event.TaskID)
		m.reservations[event.TaskID] = event.Task.Reservation
		m.core.sendTask(event.TaskID, "", taskResource(event.Task.Reservation))
	case "resize":
		m.reservations[event.TaskID] = event.Reservation
		m.resend(event.TaskID)
	case "finish":
		m.core.release(event.TaskID)
	case "restart":
		return m.restart()
	}
	return nil
}

func (m *manager) describe(node shimkit.Node, known bool) {
	action := si.NodeInfo_CREATE
	if known {
		action = si.NodeInfo_UPDATE
	}
	m.core.sendNode(node.ID, action, &si.NodeInfo{SchedulableResource: nodeResource(node)})
	m.core.reserve(node.ID, node.Reserved)

	action = si.NodeInfo_DRAIN_TO_SCHEDULABLE
	if node.Availability == "pause" {
		action = si.NodeInfo_DRAIN_NODE
	}
	m.core.sendNode(node.ID, action, &si.NodeInfo{})
}

// resend describes a task to the core again, unless it has ended.
func (m *manager) resend(id string) {
	placement, running := m.last.Running[id]
	if running || slices.Contains(m.last.Pending, id) {
		m.core.sendTask(id, placement.Node, taskResource(m.reservations[id]))
	}
}

func (m *manager) restart() error {
	m.core.stop()
	core, err := startCore()
	if err != nil {
		return err
	}
	m.core = core
	for _, id := range shimkit.Keys(m.nodes) {
		m.describe(m.nodes[id], false)
	}
	for _, id := range m.submitted {
		m.resend(id)
	}
	return nil
}
