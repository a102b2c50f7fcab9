package main

import (
	"context"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	schedulingapi "k8s.io/api/scheduling/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/ptr"
)

// Pods of 1Gi and 2Gi preempt the one that fills a node of 3Gi, and a more important one takes 1Gi of that room.
// The pod of 2Gi no longer fits. If the two are a gang with a minimum of one, it keeps the last 1Gi from all others.
func spareMemberKeepsNomination() (bool, string) {
	if err := utilfeature.DefaultMutableFeatureGate.Set("GenericWorkload=true"); err != nil {
		panic(err)
	}
	idleAlone, alone := afterPreemption(false)
	idleInGang, inGang := afterPreemption(true)
	return idleInGang && !idleAlone, fmt.Sprintf("as single pods: %s; as a gang: %s", alone, inGang)
}

func afterPreemption(asGang bool) (roomIsIdle bool, seen string) {
	victim, small, wide, urgent := pod("victim", "3Gi"), pod("small", "1Gi"), pod("wide", "2Gi"), pod("urgent", "1Gi")
	victim.Spec.NodeName, urgent.Spec.NodeName, urgent.Spec.Priority = "n1", "n1", ptr.To[int32](2)
	gang := &schedulingapi.PodGroup{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "gang"}}
	gang.Spec.SchedulingPolicy.Gang, gang.Spec.Priority = &schedulingapi.GangSchedulingPolicy{MinCount: 1}, ptr.To[int32](1)
	client := fake.NewSimpleClientset(namedNode("n1", "3Gi"), victim, gang)
	pods, resource := client.CoreV1().Pods("default"), v1.SchemeGroupVersion.WithResource("pods")
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		return true, bind(client, action), nil
	})
	client.PrependReactor("delete", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
		takeTime(client, 30*time.Second) // the grace period
		_ = client.Tracker().Add(urgent)
		return false, nil, nil
	})
	add := func(it *v1.Pod) {
		if err := client.Tracker().Create(resource, it, "default"); err != nil {
			panic(err)
		}
	}
	for _, member := range []*v1.Pod{small, wide} {
		member.Spec.Priority = gang.Spec.Priority
		if asGang {
			member.Spec.SchedulingGroup = &v1.PodSchedulingGroup{PodGroupName: &gang.Name}
		}
		add(member)
	}
	startScheduler(client)
	time.Sleep(2 * time.Minute)
	add(pod("later", "1Gi"))
	time.Sleep(time.Hour)
	get := func(name string) *v1.Pod {
		found, err := pods.Get(context.Background(), name, metav1.GetOptions{})
		if err != nil {
			panic(err)
		}
		return found
	}
	validity := creating(wide)
	wide, later := get("wide"), get("later")
	return wide.Spec.NodeName == "" && later.Spec.NodeName == "",
		fmt.Sprintf("wide is on %q and nominated to %q, and later is on %q; %s", wide.Spec.NodeName, wide.Status.NominatedNodeName, later.Spec.NodeName, validity)
}
