//go:build reservations

package main

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
)

// allocateGPUs lets Volcano choose GPUs for the stored pod. After 1.15 it returns the annotations to bind.
func allocateGPUs(pool *gpushare.GPUDevices, stored *v1.Pod) error {
	reservation, err := pool.Allocate(nil, stored.DeepCopy())
	if err != nil || reservation == nil {
		return err
	}
	for key, value := range reservation.Annotations {
		metav1.SetMetaDataAnnotation(&stored.ObjectMeta, key, value)
	}
	return nil
}
