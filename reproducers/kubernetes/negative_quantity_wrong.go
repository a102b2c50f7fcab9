package main

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// -9.5Gi has a positive value.
func negativeQuantityWrong() (bool, string) {
	quantity := resource.MustParse("-9.5Gi")
	return quantity.Value() > 0, fmt.Sprintf("-9.5Gi counts as %d; %s", quantity.Value(), creating(pod("a", "-9.5Gi")))
}
