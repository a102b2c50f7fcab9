package main

import (
	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OnPinned requires the node's name, as the DaemonSet controller does.
func (c *cluster) OnPinned(task shimkit.TaskSpec, node string) error {
	c.submit(task, func(spec *v1.PodSpec) {
		if spec.Affinity == nil {
			spec.Affinity = requiring(v1.NodeSelectorTerm{})
		}
		term := &spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0]
		term.MatchFields = []v1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: v1.NodeSelectorOpIn, Values: []string{c.legal(node)}},
		}
	})
	return nil
}

func (c *cluster) OnBound(task shimkit.TaskSpec, node string) error {
	c.submit(task, func(spec *v1.PodSpec) { spec.NodeName = c.legal(node) })
	return nil
}
