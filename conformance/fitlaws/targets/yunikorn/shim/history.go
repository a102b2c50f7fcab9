package main

import (
	"slices"
	"time"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// manager stands for Kubernetes, its controllers and YuniKorn's Kubernetes shim. The core stores nothing, so
// after a restart it is told everything again.
type manager struct {
	core  *core
	nodes map[string]shimkit.Node
	tree  tree
	gangs []*gang
	pods  []*pod // oldest first
	gone  []*pod

	created            int
	placeholderTimeout time.Duration
	victims            []*pod // since the last observation
	troubles
}

func newManager(events []shimkit.Step) (*manager, error) {
	events = shimkit.Singles(events...)
	tree := newTree(events)
	core, err := startCore(tree)
	return &manager{
		core:  core,
		tree:  tree,
		nodes: map[string]shimkit.Node{},
		// Longer than all the events take to settle, so that only a timeout event lets it pass.
		placeholderTimeout: time.Duration(len(events)+10) * 5 * patience,
	}, err
}

func (m *manager) Close() { m.core.stop() }

func (m *manager) OnNode(node shimkit.NodeSpec) error {
	_, known := m.nodes[node.ID]
	m.nodes[node.ID] = node.Node
	m.tell(func() { m.describe(node.Node, known) })
	for _, p := range m.podsWhere(func(p *pod) bool { return p.early && p.node == node.ID }) {
		p.early = false
		m.send(p)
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

func (m *manager) OnRemove(node string) error {
	delete(m.nodes, node)
	m.tell(func() {
		m.core.reserve(node, nil)
		m.core.sendNode(node, si.NodeInfo_DECOMISSION, &si.NodeInfo{})
	})
	return nil
}

func (m *manager) OnQuotas(queues []shimkit.Queue) error {
	m.tree.queues = queues
	return m.core.configure(m.tree)
}

func (m *manager) OnSubmit(task shimkit.TaskSpec) error {
	m.create(pod{task: task.ID, queue: task.Queue, reservation: task.Reservation}, "")
	return nil
}

func (m *manager) OnResize(task string, reservation shimkit.Counts) error {
	for _, p := range m.podsWhere(func(p *pod) bool { return p.task == task }) {
		p.reservation = reservation
		if p.placeholder && p.node != "" { // It must find room again, as its member has not started.
			m.delete(p, si.TerminationType_STOPPED_BY_RM)
			m.create(*p, "")
		} else {
			m.send(p)
		}
	}
	return nil
}

// OnFinish leaves a placeholder that has a node to its gang.
func (m *manager) OnFinish(task string) error {
	for _, p := range m.podsWhere(func(p *pod) bool { return p.task == task && (!p.placeholder || p.node == "") }) {
		m.delete(p, si.TerminationType_STOPPED_BY_RM)
	}
	m.removeEndedGangs()
	return nil
}

func (m *manager) OnRestart() error {
	m.flush()
	m.core.stop()
	core, err := startCore(m.tree)
	if err != nil {
		return err
	}
	m.core = core
	// A new core is told at once all that there is.
	defer func(late bool) { m.late = late }(m.late)
	m.late = false
	for _, id := range shimkit.Keys(m.nodes) {
		m.describe(m.nodes[id], false)
	}
	for _, g := range m.gangs {
		if g.stage == reserving {
			g.stage = unknown
		}
	}
	for _, p := range m.pods {
		m.send(p)
	}
	return nil
}

func (m *manager) Observe() (shimkit.Observation, error) {
	m.offerGangs()
	if err := m.settle(); err != nil {
		return shimkit.Observation{}, err
	}
	seen := m.core.observe()
	for _, p := range m.podsWhere(func(p *pod) bool { return p.heldBack() && !p.placeholder }) {
		seen.Pending = append(seen.Pending, p.task)
	}
	if m.late {
		m.correct(&seen)
	}
	slices.Sort(seen.Pending)
	return seen, nil
}

// Preempted leaves placeholders out: their tasks had not started.
func (m *manager) Preempted() (tasks []string) {
	for _, p := range m.victims {
		if !p.placeholder {
			tasks = append(tasks, p.task)
		}
	}
	m.victims = nil
	return tasks
}
