package main

import (
	"context"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/events"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/profile"
)

// startScheduler runs kube-scheduler with its default profile until the program ends.
func startScheduler(client *fake.Clientset) {
	ctx := context.Background()
	factory := informers.NewSharedInformerFactory(client, 0)
	recorders := profile.NewRecorderFactory(events.NewBroadcaster(&events.EventSinkImpl{Interface: client.EventsV1()}))
	sched, err := scheduler.New(ctx, client, factory, nil, recorders)
	if err != nil {
		panic(err)
	}
	factory.Start(ctx.Done())
	if err := sched.WaitForHandlersSync(ctx); err != nil {
		panic(err)
	}
	go sched.Run(ctx)
}

// bind carries out a request to pods/binding, which the fake API ignores.
func bind(client *fake.Clientset, action clienttesting.Action) *v1.Pod {
	binding := action.(clienttesting.CreateAction).GetObject().(*v1.Binding)
	object, err := client.Tracker().Get(action.GetResource(), binding.Namespace, binding.Name)
	if err != nil {
		panic(err)
	}
	pod := object.(*v1.Pod)
	pod.Spec.NodeName, pod.ResourceVersion = binding.Target.Name, "2"
	if err := client.Tracker().Update(action.GetResource(), pod, pod.Namespace); err != nil {
		panic(err)
	}
	return pod
}

// takeTime is for reactors. The clientset is locked while one runs, and other requests must go on.
func takeTime(client *fake.Clientset, duration time.Duration) {
	client.Unlock()
	defer client.Lock()
	time.Sleep(duration)
}
