package main

import (
	"context"
	"reflect"
	"sync/atomic"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// informers tell Kueue's event handlers of the API's objects while its process lives.
type informers struct {
	cache.Cache // nil, as in api
	api         *api
	alive       context.Context
}

func (informers) WaitForCacheSync(context.Context) bool { return true }

func (all informers) GetInformer(_ context.Context, kind client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	return informer{all: all, kind: reflect.TypeOf(kind)}, nil
}

type informer struct {
	cache.Informer // nil, as in api
	all            informers
	kind           reflect.Type
}

type registration struct{ synced atomic.Bool }

func (r *registration) HasSynced() bool { return r.synced.Load() }

// AddEventHandlerWithOptions gives each handler its events in order and on its own goroutine, as client-go does.
func (i informer) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, _ toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	t := i.all.api.open(i.kind)
	defer i.all.api.lock.Unlock()
	later, registered := inOrder(i.all.alive), &registration{}
	for _, object := range t.objects {
		later(func() { handler.OnAdd(object, true) })
	}
	later(func() { registered.synced.Store(true) })
	t.watchers = append(t.watchers, func(old, now client.Object) {
		switch {
		case old == nil:
			later(func() { handler.OnAdd(now, false) })
		case now == nil:
			later(func() { handler.OnDelete(old) })
		default:
			later(func() { handler.OnUpdate(old, now) })
		}
	})
	return registered, nil
}

// inOrder starts a goroutine that makes the calls that it is given, until alive ends.
func inOrder(alive context.Context) (later func(call func())) {
	calls := workqueue.NewTyped[*func()]()
	context.AfterFunc(alive, calls.ShutDown)
	go func() {
		defer utilruntime.HandleCrash()
		for call, ended := calls.Get(); !ended; call, ended = calls.Get() {
			(*call)()
			calls.Done(call)
		}
	}()
	return func(call func()) { calls.Add(&call) }
}
