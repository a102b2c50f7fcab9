package main

import (
	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/kubelet/lifecycle"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"
)

func hasResource(want, available shimkit.Resources) (bool, error) {
	n := names{}
	node, err := n.node(shimkit.Node{ID: "node", Resources: available})
	if err != nil {
		return false, err
	}
	info := framework.NewNodeInfo()
	info.SetNode(node)
	pod := n.pod(shimkit.Task{ID: "pod", Reservation: discrete(want)})
	insufficient := call(noderesources.Fits, pod, info)
	return insufficient.Len() == 0, nil
}

// enforce does what a kubelet does when it comes back on a changed node: it admits its live pods again,
// oldest first, and fails those that it rejects.
func enforce(from shimkit.Node, tasks []shimkit.Task) ([]string, error) {
	n := names{}
	node, err := n.node(from, n.gone(from, tasks)...)
	if err != nil {
		return nil, err
	}
	admit := predicate(node).Admit

	var admitted []*v1.Pod
	var evicted []string
	for _, task := range tasks {
		if task.State == "finished" {
			continue
		}
		task.Reservation = discrete(task.Assignment)
		pod := n.pod(task)
		verdict := call(admit, &lifecycle.PodAdmitAttributes{Pod: pod, OtherPods: admitted})
		if verdict.Interface().(lifecycle.PodAdmitResult).Admit {
			admitted = append(admitted, pod)
		} else {
			evicted = append(evicted, task.ID)
		}
	}
	return evicted, nil
}

func predicate(node *v1.Node) lifecycle.PodAdmitHandler {
	handler := call(lifecycle.NewPredicateAdmitHandler, answers{node}, lifecycle.NewAdmissionFailureHandlerStub())
	return handler.Interface().(lifecycle.PodAdmitHandler)
}

// gone lists what tasks hold and the node no longer has. A kubelet knows these as device plugins that have
// left; one that it has never seen is a cluster-level resource, which it leaves to others.
func (n names) gone(node shimkit.Node, tasks []shimkit.Task) []string {
	var gone []string
	for _, task := range tasks {
		for kind := range task.Assignment {
			if _, listed := node.Resources[kind]; !listed {
				gone = append(gone, string(n.resource(kind)))
			}
		}
	}
	return gone
}
