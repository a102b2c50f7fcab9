package main

import (
	"fmt"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1 "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"
)

// A small pod fits both of two nodes. If one of them has 128Pi of memory, the pod is bound to neither.
func scoreOverflows() (bool, string) {
	small, ordinary, vast := pod("small", "1Mi"), namedNode("n1", "1Gi"), namedNode("n2", "128Pi")
	before := outcome(small, ordinary, namedNode("n2", "64Pi"))
	after := outcome(small, ordinary, vast)
	var converted core.Node
	if err := corev1.Convert_v1_Node_To_core_Node(vast, &converted, nil); err != nil {
		panic(err)
	}
	seen := fmt.Sprintf("beside 64Pi: %s; beside 128Pi: %s; the node: %s",
		before, after, verdict(validation.ValidateNode(&converted)))
	return before == "bound" && strings.Contains(after, "invalid score"), seen
}

// outcome is "bound", or the status that kube-scheduler writes to the pod instead.
func outcome(pod *v1.Pod, one, other *v1.Node) string {
	client := fake.NewSimpleClientset(pod, one, other)
	written := make(chan string)
	client.PrependReactor("create", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
		written <- "bound"
		select {}
	})
	client.PrependReactor("patch", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		written <- string(action.(clienttesting.PatchAction).GetPatch())
		select {}
	})
	startScheduler(client)
	select {
	case text := <-written:
		return text
	case <-time.After(time.Minute):
		return "nothing happened"
	}
}
