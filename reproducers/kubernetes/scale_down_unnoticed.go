package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// Resizing a pod from 10P of memory to 1Mi is not seen as a scale-down, which is what wakes waiting pods.
func scaleDownUnnoticed() (bool, string) {
	huge, large, small := pod("a", "10P"), pod("a", "1P"), pod("a", "1Mi")
	seen := fmt.Sprintf("noticed from 1P: %t, from 10P: %t; %s", noticed(large, small), noticed(huge, small), resizing(huge, small))
	return noticed(large, small) && !noticed(huge, small), seen
}

func noticed(old, new *v1.Pod) bool {
	for _, event := range framework.PodSchedulingPropertiesChange(new, old, true) {
		if event.ActionType == fwk.UpdatePodScaleDown {
			return true
		}
	}
	return false
}
