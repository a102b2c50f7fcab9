package main

import (
	"maps"
	"slices"
	"time"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/state/store"
	"github.com/moby/swarmkit/v2/protobuf/ptypes"
)

// reportGap outlasts a batch of the dispatcher and of the scheduler, so that each report is acted on alone.
const reportGap = 200 * time.Millisecond

// report is what an agent knows of a task, and tells the manager.
type report struct {
	task, name, node string
	state            api.TaskState
	started          bool
}

// agents is what the nodes know. It outlives a manager.
type agents struct {
	tasks      map[string]report // by id, for as long as the manager has the task assigned
	slowToStop map[string]bool   // by name: cancelled, and to run on until the case ends it
	exited     map[string]bool   // by name: ended by the case while it ran
	trouble    string
	backlog    []report // made during the trouble
}

func newAgents() agents {
	return agents{tasks: map[string]report{}, slowToStop: map[string]bool{}, exited: map[string]bool{}}
}

// obey starts and stops assigned tasks as the manager desires. It says whether the manager has more to do.
func (c *cluster) obey(tasks []*api.Task) (busy bool, err error) {
	known := c.agents.tasks
	c.agents.tasks = make(map[string]report, len(known))
	var news []report
	for _, task := range tasks {
		if task.Status.State < api.TaskStateAssigned || task.Status.State > api.TaskStateRunning {
			continue
		}
		old := known[task.ID]
		now := report{task.ID, nameOf(task), task.NodeID, old.state, old.started}
		switch {
		case old.state > api.TaskStateRunning:
		case task.DesiredState < api.TaskStateRunning:
			busy = true // A rolling update holds it back until the old task stops, or for a minute.
		case task.DesiredState <= api.TaskStateCompleted:
			now.state, now.started = api.TaskStateRunning, true
		case !old.started || !c.agents.slowToStop[now.name]:
			now.state = api.TaskStateShutdown
		}
		c.agents.tasks[task.ID] = now
		if now.state != old.state {
			news = append(news, now)
		}
	}
	return busy || len(news) > 0, c.send(news...)
}

// running finds the task of that name on its node.
func (a *agents) running(name string) (report, bool) {
	for _, task := range a.tasks {
		if task.name == name && task.state == api.TaskStateRunning {
			return task, true
		}
	}
	return report{}, false
}

// exit ends a task, if it runs.
func (c *cluster) exit(name string, state api.TaskState) (ran bool, err error) {
	task, ran := c.agents.running(name)
	if !ran {
		return false, nil
	}
	if state == api.TaskStateCompleted && c.agents.slowToStop[name] {
		state = api.TaskStateShutdown
	}
	task.state = state
	c.agents.tasks[task.task], c.agents.exited[name] = task, true
	return true, c.send(task)
}

// shutDown ends a node's agent.
func (c *cluster) shutDown(node string) {
	maps.DeleteFunc(c.agents.tasks, func(_ string, task report) bool { return task.node == node })
	if c.sessions != nil {
		c.sessions.close(node)
	}
}

// connect opens a session for each node that has none. Its agent then reports all its tasks again.
func (c *cluster) connect() error {
	if c.sessions == nil {
		return nil
	}
	nodes, err := c.sessions.openMissing()
	for _, id := range shimkit.Keys(c.agents.tasks) {
		if task := c.agents.tasks[id]; err == nil && slices.Contains(nodes, task.node) {
			err = c.send(task)
		}
	}
	return err
}

func (c *cluster) send(news ...report) error {
	if c.agents.trouble != "" {
		c.agents.backlog = append(c.agents.backlog, news...)
		if c.agents.trouble != "repeated-news" {
			return nil
		}
	}
	return c.deliver(news...)
}

func (c *cluster) deliver(news ...report) error {
	if c.sessions != nil {
		return c.sessions.deliver(news)
	}
	if len(news) == 0 {
		return nil
	}
	return c.change(func(tx store.Tx) error {
		for _, report := range news {
			if task := store.GetTask(tx, report.task); task != nil && task.Status.State < report.state {
				task.Status = statusNow(report.state)
				if err := store.UpdateTask(tx, task); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// statusNow has the time by which an orchestrator tells which task of a slot is the latest.
func statusNow(state api.TaskState) api.TaskStatus {
	return api.TaskStatus{State: state, Timestamp: ptypes.MustTimestampProto(time.Now())}
}

// catchUp ends the trouble with the news.
func (c *cluster) catchUp() error {
	trouble, backlog := c.agents.trouble, c.agents.backlog
	c.agents.trouble, c.agents.backlog = "", nil
	switch trouble {
	case "lost-news":
		for _, report := range backlog {
			c.sessions.close(report.node)
		}
		return nil
	case "reordered-news":
		// An agent sends its tasks' reports in any order, but those of one task in theirs.
		last := map[string]int{}
		for at, report := range backlog {
			last[report.task] = at
		}
		slices.SortStableFunc(backlog, func(a, b report) int { return last[b.task] - last[a.task] })
	}
	for _, report := range backlog {
		if err := c.deliver(report); err != nil {
			return err
		}
		time.Sleep(reportGap)
	}
	return nil
}

func (c *cluster) OnMisreport(name string) error {
	task, runs := c.agents.running(name)
	if !runs {
		return nil
	}
	task.node, task.state = bystander, api.TaskStateCompleted
	return c.deliver(task)
}
