package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// api plays the API server, in memory. controller-runtime's fake client does not serve: it encodes each object
// on each call, and takes the schema of a custom resource to be unknown when it applies a patch.
// A stored object is never changed, so watchers may share it.
type api struct {
	client.Client // nil: a call that is not written here ends the request with an adapter error

	lock    sync.Mutex
	tables  map[reflect.Type]*table
	version int
	written chan struct{} // holds a token after any write
}

// table holds the objects of one type, oldest first.
type table struct {
	objects  []client.Object
	indexes  map[string]client.IndexerFunc
	watchers []func(old, now client.Object)
}

func newAPI() *api {
	return &api{tables: map[reflect.Type]*table{}, written: make(chan struct{}, 1)}
}

// open locks the API, which the caller unlocks.
func (a *api) open(kind reflect.Type) *table {
	a.lock.Lock()
	if a.tables[kind] == nil {
		a.tables[kind] = &table{indexes: map[string]client.IndexerFunc{}}
	}
	return a.tables[kind]
}

func (t *table) find(key client.ObjectKey) (int, error) {
	for i, object := range t.objects {
		if client.ObjectKeyFromObject(object) == key {
			return i, nil
		}
	}
	return 0, apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func (a *api) announce(t *table, old, now client.Object) {
	if a.version++; now != nil {
		now.SetResourceVersion(strconv.Itoa(a.version))
	}
	for _, watcher := range t.watchers {
		watcher(old, now)
	}
	select {
	case a.written <- struct{}{}:
	default:
	}
}

func clone(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }

func copyInto(to, from client.Object) {
	reflect.ValueOf(to).Elem().Set(reflect.ValueOf(clone(from)).Elem())
}

func part(object any, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

func (a *api) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	t := a.open(reflect.TypeOf(into))
	defer a.lock.Unlock()
	i, err := t.find(key)
	if err == nil {
		copyInto(into, t.objects[i])
	}
	return err
}

func (a *api) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	t := a.open(reflect.PointerTo(part(into, "Items").Type().Elem()))
	defer a.lock.Unlock()
	wanted := (&client.ListOptions{}).ApplyOptions(options)
	var items []runtime.Object
	for _, object := range t.objects {
		matches := wanted.Namespace == "" || wanted.Namespace == object.GetNamespace()
		if wanted.FieldSelector != nil {
			for _, term := range wanted.FieldSelector.Requirements() {
				matches = matches && slices.Contains(t.indexes[term.Field](object), term.Value)
			}
		}
		if matches {
			items = append(items, clone(object))
		}
	}
	return meta.SetList(into, items)
}

func (a *api) IndexField(_ context.Context, kind client.Object, field string, values client.IndexerFunc) error {
	t := a.open(reflect.TypeOf(kind))
	defer a.lock.Unlock()
	t.indexes[field] = values
	return nil
}

func (a *api) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	t := a.open(reflect.TypeOf(object))
	defer a.lock.Unlock()
	if _, err := t.find(client.ObjectKeyFromObject(object)); err == nil {
		return apierrors.NewAlreadyExists(schema.GroupResource{}, object.GetName())
	}
	now := clone(object)
	now.SetUID(types.UID(fmt.Sprintf("%08d", a.version)))
	now.SetCreationTimestamp(metav1.Now().Rfc3339Copy())
	now.SetGeneration(1)
	if err := validate(nil, now); err != nil {
		return err
	}
	t.objects = append(t.objects, now)
	a.announce(t, nil, now)
	copyInto(object, now)
	return nil
}

func (a *api) Delete(_ context.Context, object client.Object, _ ...client.DeleteOption) error {
	t := a.open(reflect.TypeOf(object))
	defer a.lock.Unlock()
	i, err := t.find(client.ObjectKeyFromObject(object))
	if err == nil {
		a.announce(t, t.objects[i], nil)
		t.objects = slices.Delete(t.objects, i, i+1)
	}
	return err
}

func (a *api) Update(_ context.Context, object client.Object, _ ...client.UpdateOption) error {
	return a.change(object, func(stored client.Object) {
		stored.SetFinalizers(slices.Clone(object.GetFinalizers()))
		spec := part(clone(object), "Spec")
		if !equality.Semantic.DeepEqual(spec.Interface(), part(stored, "Spec").Interface()) {
			part(stored, "Spec").Set(spec)
			stored.SetGeneration(stored.GetGeneration() + 1)
		}
	})
}

// change edits a copy of the stored object, stores that unless it is the same, and hands it back in request.
func (a *api) change(request client.Object, edit func(stored client.Object)) error {
	t := a.open(reflect.TypeOf(request))
	defer a.lock.Unlock()
	i, err := t.find(client.ObjectKeyFromObject(request))
	if err != nil {
		return err
	}
	old, now := t.objects[i], clone(t.objects[i])
	if seen := request.GetResourceVersion(); seen != "" && seen != old.GetResourceVersion() {
		return apierrors.NewConflict(schema.GroupResource{}, old.GetName(), errors.New("it has changed"))
	}
	if edit(now); !equality.Semantic.DeepEqual(old, now) {
		if err := validate(old, now); err != nil {
			return err
		}
		t.objects[i] = now
		a.announce(t, old, now)
	}
	copyInto(request, now)
	return nil
}
