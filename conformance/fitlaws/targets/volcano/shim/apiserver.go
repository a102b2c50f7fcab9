package main

import (
	"errors"
	"maps"
	"strconv"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	kubefake "k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"volcano.sh/apis/pkg/apis/scheduling/v1beta1"
	volcanofake "volcano.sh/apis/pkg/client/clientset/versioned/fake"
)

const namespace = "default"

var (
	nodes           = v1.SchemeGroupVersion.WithResource("nodes")
	pods            = v1.SchemeGroupVersion.WithResource("pods")
	priorityClasses = schedulingv1.SchemeGroupVersion.WithResource("priorityclasses")
	podGroups       = v1beta1.SchemeGroupVersion.WithResource("podgroups")
	queues          = v1beta1.SchemeGroupVersion.WithResource("queues")
)

var scheme = sync.OnceValue(func() *runtime.Scheme {
	known := runtime.NewScheme()
	check(errors.Join(kubefake.AddToScheme(known), volcanofake.AddToScheme(known)))
	return known
})

type object interface {
	runtime.Object
	metav1.Object
}

// apiServer adds to client-go's store what the scheduler relies on: versions, conflicts, bindings and news.
type apiServer struct {
	clienttesting.ObjectTracker
	mutex   sync.Mutex // of the fields below, and held while a request of the scheduler is answered
	version int64
	recent  deeds
	news
}

// deeds is what the scheduler has done to pods.
type deeds struct {
	bound, evicted []string
	// unfinished means a patch or a failed write, after which the next session may decide otherwise.
	unfinished bool
}

func newAPIServer() *apiServer {
	decoder := serializer.NewCodecFactory(scheme()).UniversalDecoder()
	return &apiServer{ObjectTracker: clienttesting.NewObjectTracker(scheme(), decoder)}
}

// serve makes the fake clients of a new scheduler talk to this server, until they are cut off.
func (s *apiServer) serve(cutOff *bool, clients ...*clienttesting.Fake) {
	watches := map[schema.GroupVersionResource]*watch.RaceFreeFakeWatcher{}
	s.watches, s.held = watches, nil
	for _, client := range clients {
		client.PrependReactor("*", "*", s.answer)
		client.PrependReactor("*", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
			return *cutOff, nil, errors.New("the process has ended")
		})
		client.PrependWatchReactor("*", func(action clienttesting.Action) (bool, watch.Interface, error) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			watches[action.GetResource()] = watch.NewRaceFreeFake()
			return true, watches[action.GetResource()], nil
		})
	}
}

func (s *apiServer) answer(action clienttesting.Action) (bool, runtime.Object, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if action.GetSubresource() == "binding" {
		return true, nil, s.bind(action.(clienttesting.CreateAction).GetObject().(*v1.Binding))
	}
	if action.Matches("update", "pods") && action.GetSubresource() == "status" {
		// This cannot change the spec, where Volcano notes each node that it tries.
		sent := action.(clienttesting.UpdateAction).GetObject().(*v1.Pod)
		if stored := find[*v1.Pod](s, pods, namespace, sent.Name); stored != nil {
			sent.Spec = stored.Spec
		}
	}
	handled, result, err := clienttesting.ObjectReaction(s)(action)
	if err != nil || action.Matches("patch", "pods") {
		s.recent.unfinished = true
	} else if action.Matches("delete", "pods") {
		s.recent.evicted = append(s.recent.evicted, action.(clienttesting.DeleteAction).GetName())
	}
	return handled, result, err
}

func (s *apiServer) bind(binding *v1.Binding) error {
	pod := find[*v1.Pod](s, pods, namespace, binding.Name)
	if pod == nil || pod.UID != binding.UID || pod.Spec.NodeName != "" {
		return apierrors.NewConflict(pods.GroupResource(), binding.Name, errors.New("the pod is gone or bound"))
	}
	pod.Spec.NodeName = binding.Target.Name
	pod.Status.NominatedNodeName = ""
	maps.Copy(pod.Annotations, binding.Annotations)
	s.recent.bound = append(s.recent.bound, pod.Name)
	return s.Update(pods, pod, namespace)
}

// takeDeeds gives those since the last call.
func (s *apiServer) takeDeeds() (done deeds) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	done, s.recent = s.recent, deeds{}
	return done
}

// Update turns down a change to an old version of an object.
func (s *apiServer) Update(kind schema.GroupVersionResource, changed runtime.Object, ns string, _ ...metav1.UpdateOptions) error {
	next := changed.DeepCopyObject().(object)
	stored := find[object](s, kind, ns, next.GetName())
	if stored != nil && stored.GetResourceVersion() != next.GetResourceVersion() {
		return apierrors.NewConflict(kind.GroupResource(), next.GetName(), errors.New("the object has changed"))
	}
	s.stamp(next)
	return s.announce(change{kind, watch.Modified, next}, s.ObjectTracker.Update(kind, next, ns))
}

func (s *apiServer) Create(kind schema.GroupVersionResource, made runtime.Object, ns string, _ ...metav1.CreateOptions) error {
	return s.announce(change{kind, watch.Added, made}, s.ObjectTracker.Create(kind, made, ns))
}

func (s *apiServer) Delete(kind schema.GroupVersionResource, ns, name string, _ ...metav1.DeleteOptions) error {
	last := find[object](s, kind, ns, name)
	return s.announce(change{kind, watch.Deleted, last}, s.ObjectTracker.Delete(kind, ns, name))
}

func (s *apiServer) announce(made change, failure error) error {
	if failure == nil {
		s.publish(made)
	}
	return failure
}

// Patch stores the result of a patch.
func (s *apiServer) Patch(kind schema.GroupVersionResource, patched runtime.Object, ns string, _ ...metav1.PatchOptions) error {
	return s.Update(kind, patched, ns)
}

func (s *apiServer) stamp(changed object) {
	s.version++
	changed.SetResourceVersion(strconv.FormatInt(s.version, 10))
}

// put creates or replaces an object. Each new one is a second younger than the last, as age breaks ties.
func (s *apiServer) put(kind schema.GroupVersionResource, next object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stamp(next)
	if stored := find[object](s, kind, next.GetNamespace(), next.GetName()); stored != nil {
		next.SetUID(stored.GetUID())
		next.SetCreationTimestamp(stored.GetCreationTimestamp())
		check(s.announce(change{kind, watch.Modified, next}, s.ObjectTracker.Update(kind, next, next.GetNamespace())))
		return
	}
	next.SetUID(types.UID(next.GetResourceVersion()))
	next.SetCreationTimestamp(metav1.NewTime(time.Unix(s.version, 0)))
	check(s.Create(kind, next, next.GetNamespace()))
}

// find gives a copy of a stored object, or nil.
func find[T object](s *apiServer, kind schema.GroupVersionResource, ns, name string) T {
	stored, _ := s.Get(kind, ns, name)
	found, _ := stored.(T)
	return found
}
