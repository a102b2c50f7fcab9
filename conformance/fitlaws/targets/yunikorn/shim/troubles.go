package main

import (
	"maps"
	"slices"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// troubles are the disturbances in force, and what they have held up.
type troubles struct {
	crashes   int // how many of the next placements end the core
	late      bool
	repeating bool
	queued    []func() // requests that the core has yet to handle, in order
	ended     []*pod   // since news has been repeated
}

func (m *manager) OnDisturb(how string) error {
	switch how {
	case "crash":
		m.crashes++
	case "late-news":
		m.late = true
	case "repeated-news":
		m.repeating = true
	}
	return nil
}

// crashesNow says whether a crash is due as the core reports a placement. That, and all after it, is lost.
func (m *manager) crashesNow() bool {
	at := slices.IndexFunc(m.core.news, func(item any) bool {
		placed, ok := item.(*si.Allocation)
		return ok && slices.ContainsFunc(m.pods, func(p *pod) bool { return p.key == placed.AllocationKey && p.node == "" })
	})
	if at < 0 || m.crashes == 0 {
		return false
	}
	m.crashes--
	m.core.news = m.core.news[:at]
	return true
}

// tell makes a request of the core, which may have a backlog.
func (m *manager) tell(request func()) {
	if m.late {
		m.queued = append(m.queued, request)
	} else {
		request()
	}
}

// OnRecover lets the core work off its backlog, with a scheduling cycle after each request.
func (m *manager) OnRecover() error {
	m.crashes = 0
	for len(m.queued) > 0 && !m.restless() {
		m.handleNext()
		schedule(m.core.context)
		m.answer()
	}
	m.flush()
	if m.repeating {
		m.repeat()
	}
	m.troubles = troubles{}
	return nil
}

func (m *manager) handleNext() {
	request := m.queued[0]
	m.queued = m.queued[1:]
	request()
}

// flush leaves the core no time to schedule, so that only its answers to the backlog are heard.
func (m *manager) flush() {
	for len(m.queued) > 0 || len(m.core.news) > 0 {
		if !m.answer() {
			m.handleNext()
		}
	}
}

// repeat describes every node and pod again, and releases again those that have ended.
func (m *manager) repeat() {
	for _, id := range shimkit.Keys(m.nodes) {
		m.describe(m.nodes[id], true)
	}
	for _, p := range m.pods {
		m.send(p)
	}
	for _, p := range m.ended {
		m.core.release(p, si.TerminationType_STOPPED_BY_RM)
	}
}

// OnBound reports a pod with its node, once the core knows that.
func (m *manager) OnBound(task shimkit.TaskSpec, node string) error {
	m.create(pod{task: task.ID, queue: task.Queue, reservation: task.Reservation}, node)
	return nil
}

// correct takes out of the core's view the pods whose end it has yet to hear of, and adds their successors.
func (m *manager) correct(seen *shimkit.Observation) {
	waiting := map[string]bool{}
	for _, p := range m.podsWhere(func(p *pod) bool { return !p.placeholder }) {
		waiting[p.task] = p.node == "" || p.early
	}
	maps.DeleteFunc(seen.Running, func(task string, _ shimkit.Placement) bool {
		waits, exists := waiting[task]
		return waits || !exists
	})
	seen.Pending = slices.DeleteFunc(shimkit.Keys(waiting), func(task string) bool { return !waiting[task] })
}
