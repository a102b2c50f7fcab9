package main

import (
	"strings"
	"testing/synctest"

	"k8s.io/client-go/kubernetes"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/cache"
)

// troubles are the disturbances in force.
type troubles struct {
	ofCalls   []string // of the next bindings, in turn
	ofNews    string
	disturbed bool
	slowCalls []chan struct{}
}

func (c *cluster) OnDisturb(how string) error {
	c.disturbed = true
	if strings.HasSuffix(how, "-news") {
		c.ofNews, c.server.holding = how, how != "repeated-news"
	} else {
		c.ofCalls = append(c.ofCalls, how)
	}
	return nil
}

func (c *cluster) OnRecover() error {
	c.ofCalls = nil
	c.releaseCalls()
	c.respond()
	switch c.ofNews {
	case "reordered-news":
		c.server.reverseWatches()
		fallthrough
	case "late-news":
		// A session follows each change of the backlog, but not those that the sessions make.
		for range len(c.server.held) {
			c.server.deliverNext()
			c.cycle()
		}
		for len(c.server.held) > 0 {
			c.server.deliverNext()
		}
	case "lost-news":
		c.server.expire(c.server.behind())
	case "repeated-news":
		c.server.expire(canLag)
	}
	c.troubles, c.server.holding = troubles{}, false
	c.replaceStranded(func(string) bool { return true })
	return nil
}

func (c *cluster) releaseCalls() {
	for _, call := range c.slowCalls {
		close(call)
		synctest.Wait()
	}
	c.slowCalls = nil
}

// unreliableBinder stands between Volcano's own binder and the network. The cache binds one pod in each call.
type unreliableBinder struct {
	cache.Binder
	*troubles
	scheduler *scheduler
}

func (b unreliableBinder) Bind(client kubernetes.Interface, tasks []*api.TaskInfo) map[api.TaskID]string {
	trouble := ""
	if len(b.ofCalls) > 0 && !b.scheduler.cutOff {
		trouble, b.ofCalls = b.ofCalls[0], b.ofCalls[1:]
	}
	switch trouble {
	case "lost-reply":
		b.Binder.Bind(client, tasks)
		fallthrough
	case "failed-call":
		return map[api.TaskID]string{tasks[0].UID: "the request timed out"}
	case "slow-call":
		released := make(chan struct{})
		b.slowCalls = append(b.slowCalls, released)
		<-released
	case "crash":
		b.scheduler.cutOff = true
	}
	return b.Binder.Bind(client, tasks)
}
