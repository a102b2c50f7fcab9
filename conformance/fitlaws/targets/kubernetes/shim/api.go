package main

import (
	"strconv"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
)

// newAPI is client-go's in-memory API server, with the few services of a real one that it lacks and the
// scheduler needs: generated metadata, and the pods/binding subresource.
func newAPI() *fake.Clientset {
	client := fake.NewSimpleClientset()
	objects := &store{ObjectTracker: client.Tracker()}
	client.PrependReactor("*", "*", clienttesting.ObjectReaction(objects))
	client.PrependReactor("create", "*", objects.generateName)
	client.PrependReactor("create", "pods", objects.bind)
	return client
}

// store versions each write. The clientset serialises the calls.
type store struct {
	clienttesting.ObjectTracker
	version int
}

func (s *store) stamp(object runtime.Object) runtime.Object {
	s.version++
	metadata := metadataOf(object)
	metadata.SetResourceVersion(strconv.Itoa(s.version))
	if metadata.GetUID() == "" {
		metadata.SetUID(types.UID("uid-" + strconv.Itoa(s.version)))
	}
	return object
}

func (s *store) Create(kind schema.GroupVersionResource, object runtime.Object, ns string, options ...metav1.CreateOptions) error {
	metadataOf(object).SetCreationTimestamp(metav1.Now())
	return s.ObjectTracker.Create(kind, s.stamp(object), ns, options...)
}

func (s *store) Update(kind schema.GroupVersionResource, object runtime.Object, ns string, options ...metav1.UpdateOptions) error {
	return s.ObjectTracker.Update(kind, s.stamp(object), ns, options...)
}

func (s *store) Patch(kind schema.GroupVersionResource, object runtime.Object, ns string, options ...metav1.PatchOptions) error {
	return s.ObjectTracker.Patch(kind, s.stamp(object), ns, options...)
}

func (s *store) generateName(action clienttesting.Action) (bool, runtime.Object, error) {
	metadata := metadataOf(action.(clienttesting.CreateAction).GetObject())
	if metadata.GetName() == "" {
		metadata.SetName(metadata.GetGenerateName() + strconv.Itoa(s.version))
	}
	return false, nil, nil
}

func (s *store) bind(action clienttesting.Action) (bool, runtime.Object, error) {
	binding, ok := action.(clienttesting.CreateAction).GetObject().(*v1.Binding)
	if !ok {
		return false, nil, nil
	}
	pod, err := s.Get(action.GetResource(), binding.Namespace, binding.Name)
	if err != nil {
		return true, nil, err
	}
	pod.(*v1.Pod).Spec.NodeName = binding.Target.Name
	pod.(*v1.Pod).Status.NominatedNodeName = ""
	return true, binding, s.Update(action.GetResource(), pod, binding.Namespace)
}

func metadataOf(object runtime.Object) metav1.Object {
	return must(meta.Accessor(object))
}
