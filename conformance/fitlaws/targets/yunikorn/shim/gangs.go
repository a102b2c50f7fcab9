package main

import (
	"slices"

	"github.com/apache/yunikorn-core/pkg/common/resources"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

type stage int

const (
	unknown   stage = iota // to the core, which turns down a gang that is larger than its queue's maximum
	reserving              // the core has its placeholders
	admitted               // the core has its members
	failed
)

type gang struct {
	application, queue string
	stage              stage
}

func (p *pod) heldBack() bool {
	return p.early || p.gang != nil && (p.gang.stage == unknown || p.gang.stage != admitted && !p.placeholder)
}

func (m *manager) podsOf(g *gang) []*pod {
	return m.podsWhere(func(p *pod) bool { return p.gang == g })
}

// OnGang makes a task group of each member, with one placeholder.
func (m *manager) OnGang(spec shimkit.Gang) error {
	g := &gang{application: "gang " + spec.ID, queue: spec.Tasks[0].Queue}
	m.gangs = append(m.gangs, g)
	for _, placeholder := range []bool{true, false} {
		for _, task := range spec.Tasks {
			m.create(pod{
				task: task.ID, queue: task.Queue, reservation: task.Reservation,
				gang: g, taskGroup: "group " + task.ID, placeholder: placeholder,
			}, "")
		}
	}
	return nil
}

// offerGangs is for the owner of a gang that is new or was turned down, who tries after each event.
func (m *manager) offerGangs() {
	for _, g := range m.gangs {
		if g.stage == unknown && !m.late {
			m.offer(g)
		}
	}
}

// offer submits a gang's application, and its placeholders if the core takes it.
func (m *manager) offer(g *gang) {
	members := m.podsOf(g)
	total := resources.NewResource()
	for _, p := range members {
		if p.placeholder {
			total.AddTo(resources.NewResourceFromProto(taskResource(p.reservation)))
		}
	}
	m.core.addApplication(&si.AddApplicationRequest{
		ApplicationID:                g.application,
		QueueName:                    m.tree.path(g.queue),
		PlaceholderAsk:               total.ToProto(),
		GangSchedulingStyle:          "Hard",
		ExecutionTimeoutMilliSeconds: m.placeholderTimeout.Milliseconds(),
	})
	if !m.core.has(g.application) {
		for _, p := range members {
			p.node = "" // Placeholders from before a restart do not outlast the refusal.
		}
		return
	}
	g.stage = reserving
	for _, p := range members {
		m.send(p)
	}
}

// admit sends the members of each gang whose placeholders all have a node. In a cluster, that is for the
// Kubernetes shim to decide, in onReservationStateChange.
func (m *manager) admit() (sent bool) {
	for _, g := range m.gangs {
		members := m.podsOf(g)
		if g.stage != reserving || slices.ContainsFunc(members, func(p *pod) bool { return p.placeholder && p.node == "" }) {
			continue
		}
		g.stage, sent = admitted, true
		for _, p := range members {
			if !p.placeholder {
				m.send(p)
			}
		}
		for _, p := range members {
			if !slices.ContainsFunc(members, func(other *pod) bool { return other.task == p.task && !other.placeholder }) {
				m.delete(p, si.TerminationType_STOPPED_BY_RM) // Its member was withdrawn.
			}
		}
	}
	return sent
}

// removeEndedGangs removes each application that has no member left, with whatever placeholders it has.
func (m *manager) removeEndedGangs() {
	m.gangs = slices.DeleteFunc(m.gangs, func(g *gang) bool {
		if g.stage == failed || slices.ContainsFunc(m.podsOf(g), func(p *pod) bool { return !p.placeholder }) {
			return false
		}
		m.pods = m.podsWhere(func(p *pod) bool { return p.gang != g })
		m.tell(func() { m.core.removeApplication(g.application) })
		return true
	})
}

// fail ends a gang's members when the core has given it up. The core releases the placeholders itself.
func (m *manager) fail(application string) {
	for _, p := range m.podsWhere(func(p *pod) bool { return p.gang != nil && p.application() == application }) {
		p.gang.stage = failed
		if !p.placeholder && p.node == "" {
			m.delete(p, si.TerminationType_STOPPED_BY_RM)
		}
	}
}

// OnTimeout waits for each gang in turn, since one may take the room that another gives up.
func (m *manager) OnTimeout() error {
	for range slices.DeleteFunc(slices.Clone(m.gangs), func(g *gang) bool { return g.stage != reserving }) {
		pass(m.placeholderTimeout)
		if err := m.settle(); err != nil {
			return err
		}
	}
	return nil
}
