package main

import (
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	clienttesting "k8s.io/client-go/testing"
)

// news is every change to the API, and the scheduler's watches. A change's version is its place, from 1.
type news struct {
	changes []change
	watches map[string]*stream // by resource
	holding bool
}

// change has no old object if it creates one, and no new one if it deletes.
type change struct {
	resource string
	old, new runtime.Object
}

type stream struct {
	*watch.ProxyWatcher
	events   chan watch.Event
	selector fields.Selector
	held     []int // versions
}

func (s *store) watch(action clienttesting.Action) (bool, watch.Interface, error) {
	s.Lock()
	defer s.Unlock()
	wanted, resource := action.(clienttesting.WatchAction).GetWatchRestrictions(), action.GetResource().Resource
	events := make(chan watch.Event, 32)
	opened := &stream{ProxyWatcher: watch.NewProxyWatcher(events), events: events, selector: wanted.Fields}
	s.watches[resource] = opened
	for at := must(strconv.Atoi(wanted.ResourceVersion)); at < len(s.changes); at++ {
		if s.changes[at].resource == resource {
			s.offer(opened, at+1)
		}
	}
	return true, opened, nil
}

func (n *news) publish(made change) {
	n.changes = append(n.changes, made)
	if open := n.watches[made.resource]; open != nil {
		n.offer(open, len(n.changes))
	}
}

func (n *news) offer(to *stream, version int) {
	if n.holding {
		to.held = append(to.held, version)
	} else {
		n.deliver(to, version)
	}
}

// deliver gives an object that leaves the selection as deleted, in its last selected state, as the watch cache does.
func (n *news) deliver(to *stream, version int) {
	change := n.changes[version-1]
	switch was, is := selects(to.selector, change.old), selects(to.selector, change.new); {
	case was && is:
		to.send(watch.Modified, change.new)
	case is:
		to.send(watch.Added, change.new)
	case was:
		metadataOf(change.old).SetResourceVersion(strconv.Itoa(version))
		to.send(watch.Deleted, change.old)
	}
}

// expire ends a watch with 410 Gone, upon which its reflector lists again.
func (n *news) expire(resource string) {
	n.watches[resource].send(watch.Error, &apierrors.NewResourceExpired("too old resource version").ErrStatus)
	delete(n.watches, resource)
}

func (s *stream) send(kind watch.EventType, object runtime.Object) {
	select {
	case s.events <- watch.Event{Type: kind, Object: object}:
	case <-s.StopChan():
	}
}
