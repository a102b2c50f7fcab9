package main

import (
	"slices"
	"time"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

const (
	// patience outlasts the 30 s for which a request waits before it may preempt, the 15 s between its tries,
	// and the 30 s after which an idle application is dropped.
	patience = 31 * time.Second
	// triesPerCycle is how many requests of one queue may try to preempt in one cycle.
	triesPerCycle = 10
	maxRounds     = 1000
	maxCycles     = 100_000
)

// settle lets the core run and time pass in turns, until waiting changes nothing.
func (m *manager) settle() error {
	for round := 0; ; round++ {
		busy, err := m.run()
		if err != nil || m.restless() || round > 0 && !busy {
			return err
		}
		if round == maxRounds {
			return shimkit.Nonsensef("YuniKorn has not settled after %v", maxRounds*patience)
		}
		pass(patience)
	}
}

// run answers the core and runs its scheduling cycle, until every request has had its turn in vain.
func (m *manager) run() (busy bool, err error) {
	for cycles, idle := 0, 0; idle <= len(m.pods)/triesPerCycle; cycles++ {
		if cycles == maxCycles {
			return busy, shimkit.Nonsensef("YuniKorn has not settled after %d cycles", maxCycles)
		}
		if m.crashesNow() {
			if err := m.OnRestart(); err != nil {
				return busy, err
			}
			m.offerGangs()
		}
		if m.answer() || m.admit() || schedule(m.core.context) || len(m.core.news) > 0 {
			busy, idle = true, 0
		} else {
			idle++
		}
	}
	return busy, shimkit.Refused(m.core.rejection)
}

func (m *manager) restless() bool {
	var tasks []string
	for _, p := range m.victims {
		tasks = append(tasks, p.task)
	}
	return shimkit.Restless(tasks)
}

// answer acts on what the core has said, and says whether there was anything.
func (m *manager) answer() bool {
	news := m.core.news
	m.core.news = nil
	released := map[string]si.TerminationType{}
	for _, item := range news {
		switch item := item.(type) {
		case *si.Allocation:
			for _, p := range m.podsWhere(func(p *pod) bool { return p.key == item.AllocationKey }) {
				p.node = item.NodeID
			}
			m.giveBack(item.AllocationKey)
		case *si.AllocationRelease:
			released[item.AllocationKey] = item.TerminationType
		case *si.UpdatedApplication:
			if item.State == "Failing" {
				m.fail(item.ApplicationID)
			}
		}
	}
	// By age, as the core lists them in no fixed order.
	for _, p := range slices.Clone(m.pods) {
		if why, ok := released[p.key]; ok {
			m.evict(p, why)
		}
	}
	return len(news) > 0
}

// giveBack releases a place that came after its pod had gone, as the Kubernetes shim does for a completed task.
func (m *manager) giveBack(key string) {
	for _, p := range m.gone {
		if p.key == key {
			m.tell(func() { m.core.release(p, si.TerminationType_STOPPED_BY_RM) })
		}
	}
}

// evict ends a pod that the core has released. One that was preempted or lost its node is created again.
func (m *manager) evict(p *pod, why si.TerminationType) {
	m.delete(p, why)
	switch why {
	case si.TerminationType_PREEMPTED_BY_SCHEDULER:
		m.victims = append(m.victims, p)
		m.create(*p, "")
	case si.TerminationType_STOPPED_BY_RM:
		m.create(*p, "")
	}
}
