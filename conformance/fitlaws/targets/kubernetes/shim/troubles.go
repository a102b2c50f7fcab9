package main

import (
	"slices"
	"strings"
	"testing/synctest"
	"time"

	"fitlaws/shimkit"
)

// A node's description is spread over these. They keep their order among themselves, or the scheduler could act
// on a mixture of two descriptions that no event gave.
var describeNodes = []string{"nodes", "resourceslices", "deviceclasses"}

func (c *cluster) OnDisturb(how string) error {
	if strings.HasSuffix(how, "-news") {
		c.newsTrouble, c.store.holding = how, how != "repeated-news"
	} else {
		c.callTroubles = append(c.callTroubles, how)
	}
	return nil
}

func (c *cluster) OnRecover() error {
	c.callTroubles = nil
	c.process.releaseCalls()
	synctest.Wait()
	switch c.newsTrouble {
	case "late-news":
		c.catchUp(slices.Min)
	case "reordered-news":
		c.catchUp(slices.Max)
	case "lost-news":
		c.relist(c.behind())
	case "repeated-news":
		c.relist(append([]string{"pods", "resourceclaims"}, describeNodes...))
	}
	c.newsTrouble = ""
	return nil
}

// catchUp delivers what was held, one change at a time, with what the scheduler writes meanwhile. Each watch
// keeps its order, and pick chooses among the versions that are next.
func (c *cluster) catchUp(pick func([]int) int) {
	for next := c.nextVersions(); len(next) > 0; next = c.nextVersions() {
		version := pick(next)
		open := c.store.watches[c.store.changes[version-1].resource]
		open.held = open.held[1:]
		c.store.deliver(open, version)
		synctest.Wait()
	}
	c.store.holding = false
}

func (c *cluster) nextVersions() (next []int) {
	var ofNodes []int
	for resource, open := range c.store.watches {
		if len(open.held) > 0 && slices.Contains(describeNodes, resource) {
			ofNodes = append(ofNodes, open.held[0])
		} else if len(open.held) > 0 {
			next = append(next, open.held[0])
		}
	}
	if len(ofNodes) > 0 {
		next = append(next, slices.Min(ofNodes))
	}
	return next
}

// behind lists the watches that lose their news. If devices have changed, that of nodes is only late.
func (c *cluster) behind() []string {
	current := func(resource string) bool { return len(c.store.watches[resource].held) == 0 }
	onlyLate := !current("resourceslices") || !current("deviceclasses")
	return slices.DeleteFunc(shimkit.Keys(c.store.watches), func(resource string) bool {
		return current(resource) || onlyLate && slices.Contains(describeNodes, resource)
	})
}

// relist ends these watches, and waits out their reflectors' back-offs.
func (c *cluster) relist(resources []string) {
	for _, resource := range resources {
		c.store.expire(resource)
	}
	c.catchUp(slices.Min)
	for waited := 0; slices.ContainsFunc(resources, func(it string) bool { return c.store.watches[it] == nil }); waited++ {
		if waited > 2*longestRelistSeconds {
			panic(shimkit.Nonsensef("the scheduler does not watch %s again", resources))
		}
		pass(time.Second)
	}
}
