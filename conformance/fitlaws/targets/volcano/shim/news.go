package main

import (
	"cmp"
	"slices"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"fitlaws/shimkit"
)

// longestRelist is well beyond a reflector's longest back-off.
const longestRelist = 2 * time.Minute

// canLag lists the watches that a history disturbs. Queues and priority classes would be far older than any lag.
var canLag = []schema.GroupVersionResource{nodes, podGroups, pods}

// news is the scheduler's watches, and the changes that they have yet to deliver.
type news struct {
	watches map[schema.GroupVersionResource]*watch.RaceFreeFakeWatcher
	holding bool
	held    []change
}

type change struct {
	kind   schema.GroupVersionResource
	action watch.EventType
	object runtime.Object
}

func (n *news) publish(made change) {
	made.object = made.object.DeepCopyObject()
	if n.holding && slices.Contains(canLag, made.kind) {
		n.held = append(n.held, made)
	} else {
		n.deliver(made)
	}
}

func (n *news) deliver(made change) {
	if open := n.watches[made.kind]; open != nil {
		open.Action(made.action, made.object)
	}
}

// deliverNext returns when the cache has heard the oldest change that was held.
func (n *news) deliverNext() {
	next := n.held[0]
	n.held = n.held[1:]
	n.deliver(next)
	synctest.Wait()
}

// reverseWatches lets the watch that fell behind last catch up first. Each keeps its own order.
func (n *news) reverseWatches() {
	behind := n.behind()
	slices.SortStableFunc(n.held, func(a, b change) int {
		return cmp.Compare(slices.Index(behind, b.kind), slices.Index(behind, a.kind))
	})
}

func (n *news) behind() (kinds []schema.GroupVersionResource) {
	for _, made := range n.held {
		if !slices.Contains(kinds, made.kind) {
			kinds = append(kinds, made.kind)
		}
	}
	return kinds
}

// expire ends these watches with 410 Gone, and waits until their reflectors have listed again.
func (n *news) expire(kinds []schema.GroupVersionResource) {
	n.held = nil
	for _, kind := range kinds {
		n.watches[kind].Error(&apierrors.NewResourceExpired("too old resource version").ErrStatus)
		delete(n.watches, kind)
	}
	closed := func(kind schema.GroupVersionResource) bool { return n.watches[kind] == nil }
	for start := time.Now(); slices.ContainsFunc(kinds, closed); pass(time.Second) {
		if time.Since(start) > longestRelist {
			panic(shimkit.Nonsensef("the scheduler does not watch %v again", kinds))
		}
	}
}
