package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"
)

// store is client-go's in-memory API server, with the services of a real one that it lacks and the scheduler
// needs: generated metadata, conflicts, field selectors, watches from a version, and pods/binding.
type store struct {
	clienttesting.ObjectTracker
	sync.Mutex
	news
	pods map[string]*v1.Pod // for observations, which need no copies
}

func newStore() *store {
	tracker := clienttesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())
	return &store{ObjectTracker: tracker, pods: map[string]*v1.Pod{}}
}

func (s *store) client() *fake.Clientset {
	client := &fake.Clientset{}
	client.AddReactor("*", "*", s.react)
	client.AddWatchReactor("*", s.watch)
	return client
}

func (s *store) react(action clienttesting.Action) (bool, runtime.Object, error) {
	s.Lock()
	defer s.Unlock()
	if creation, ok := action.(clienttesting.CreateActionImpl); ok {
		if binding, ok := creation.Object.(*v1.Binding); ok {
			return true, binding, s.bind(action.GetResource(), binding)
		}
		if metadata := metadataOf(creation.Object); metadata.GetName() == "" {
			metadata.SetName(metadata.GetGenerateName() + strconv.Itoa(len(s.changes)))
		}
	}
	return clienttesting.ObjectReaction(s)(action)
}

// bind refuses what BindingREST does, in pkg/registry/core/pod/storage.
func (s *store) bind(kind schema.GroupVersionResource, binding *v1.Binding) error {
	object, err := s.Get(kind, binding.Namespace, binding.Name)
	if err != nil {
		return err
	}
	pod := object.(*v1.Pod)
	if pod.DeletionTimestamp != nil || pod.Spec.NodeName != "" {
		return apierrors.NewConflict(v1.Resource("pods/binding"), pod.Name, fmt.Errorf("being deleted, or assigned already"))
	}
	pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
	return s.Update(kind, pod, binding.Namespace)
}

func (s *store) Create(kind schema.GroupVersionResource, object runtime.Object, ns string, _ ...metav1.CreateOptions) error {
	metadataOf(object).SetCreationTimestamp(metav1.Now())
	err := s.ObjectTracker.Create(kind, s.stamp(object), ns)
	if err == nil {
		s.record(kind, nil, object)
	}
	return err
}

func (s *store) Update(kind schema.GroupVersionResource, object runtime.Object, ns string, _ ...metav1.UpdateOptions) error {
	name, version := metadataOf(object).GetName(), metadataOf(object).GetResourceVersion()
	old, err := s.Get(kind, ns, name)
	if err != nil {
		return err
	}
	if version != "" && version != metadataOf(old).GetResourceVersion() {
		return apierrors.NewConflict(kind.GroupResource(), name, fmt.Errorf("version %s is outdated", version))
	}
	check(s.ObjectTracker.Update(kind, s.stamp(object), ns))
	s.record(kind, old, object)
	return nil
}

func (s *store) Patch(kind schema.GroupVersionResource, object runtime.Object, ns string, _ ...metav1.PatchOptions) error {
	return s.Update(kind, object, ns)
}

func (s *store) Delete(kind schema.GroupVersionResource, ns, name string, _ ...metav1.DeleteOptions) error {
	old, err := s.Get(kind, ns, name)
	if err == nil {
		check(s.ObjectTracker.Delete(kind, ns, name))
		s.record(kind, old, nil)
	}
	return err
}

func (s *store) record(kind schema.GroupVersionResource, old, new runtime.Object) {
	if new != nil {
		new = new.DeepCopyObject()
	}
	if pod, ok := new.(*v1.Pod); ok {
		s.pods[pod.Name] = pod
	} else if pod, ok := old.(*v1.Pod); ok {
		delete(s.pods, pod.Name)
	}
	s.publish(change{kind.Resource, old, new})
}

// List is in the order of names, as etcd's is.
func (s *store) List(kind schema.GroupVersionResource, of schema.GroupVersionKind, ns string, options ...metav1.ListOptions) (runtime.Object, error) {
	list := must(s.ObjectTracker.List(kind, of, ns))
	if meta.LenList(list) > 0 {
		selector := must(fields.ParseSelector(options[0].FieldSelector))
		items := slices.DeleteFunc(must(meta.ExtractList(list)), func(it runtime.Object) bool { return !selects(selector, it) })
		slices.SortFunc(items, func(a, b runtime.Object) int {
			return strings.Compare(metadataOf(a).GetName(), metadataOf(b).GetName())
		})
		check(meta.SetList(list, items))
	}
	must(meta.ListAccessor(list)).SetResourceVersion(strconv.Itoa(len(s.changes)))
	return list, nil
}

// selects knows the one field by which the scheduler selects.
func selects(selector fields.Selector, object runtime.Object) bool {
	if pod, ok := object.(*v1.Pod); ok {
		return selector.Matches(fields.Set{"status.phase": string(pod.Status.Phase)})
	}
	return object != nil
}

// stamp gives an object the version of the change that is about to be published.
func (s *store) stamp(object runtime.Object) runtime.Object {
	version, metadata := strconv.Itoa(len(s.changes)+1), metadataOf(object)
	metadata.SetResourceVersion(version)
	if metadata.GetUID() == "" {
		metadata.SetUID(types.UID("uid-" + version))
	}
	return object
}

func metadataOf(object runtime.Object) metav1.Object {
	return must(meta.Accessor(object))
}
