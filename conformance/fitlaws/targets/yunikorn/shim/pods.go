package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// What the Kubernetes shim sends for a pod without a priority class.
var preemptionPolicy = &si.PreemptionPolicy{AllowPreemptSelf: true, AllowPreemptOther: true}

// pod is a task or its placeholder, as Kubernetes stores it.
type pod struct {
	task, queue string
	reservation shimkit.Counts
	gang        *gang
	taskGroup   string
	placeholder bool

	key     string // new each time that it is created
	created time.Time
	node    string // as the core last reported it
	early   bool   // it was bound from outside, to a node that has yet to join
}

// application is one for each gang, and one for all other tasks of a queue.
func (p *pod) application() string {
	if p.gang != nil {
		return p.gang.application
	}
	return "queue " + p.queue
}

func (p *pod) tags() map[string]string {
	return map[string]string{common.CreationTime: fmt.Sprint(p.created.Unix())}
}

func taskOf(key string) string {
	_, task, _ := strings.Cut(key, " ")
	return task
}

// create stores a new pod. Each is a second younger than the last, as the core breaks ties by age.
func (m *manager) create(p pod, node string) {
	pass(time.Second)
	m.created++
	p.key, p.node = fmt.Sprint(m.created, " ", p.task), node
	_, known := m.nodes[node]
	p.early = node != "" && !known
	p.created = time.Now()
	m.pods = append(m.pods, &p)
	m.send(&p)
}

// send tells the core of a pod, unless it is held back.
func (m *manager) send(p *pod) {
	if p.heldBack() {
		return
	}
	sent := *p
	m.tell(func() {
		// The core drops an application that has been idle for 30 s.
		if !m.core.has(p.application()) {
			m.core.addApplication(&si.AddApplicationRequest{ApplicationID: p.application(), QueueName: m.tree.path(p.queue)})
		}
		m.core.send(&sent)
	})
}

func (m *manager) delete(p *pod, why si.TerminationType) {
	m.pods = slices.DeleteFunc(m.pods, func(other *pod) bool { return other == p })
	m.gone = append(m.gone, p)
	if m.repeating {
		m.ended = append(m.ended, p)
	}
	m.tell(func() { m.core.release(p, why) })
}

func (m *manager) podsWhere(wanted func(*pod) bool) []*pod {
	return slices.DeleteFunc(slices.Clone(m.pods), func(p *pod) bool { return !wanted(p) })
}
