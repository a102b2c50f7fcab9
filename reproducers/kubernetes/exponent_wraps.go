package main

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// 1e4294967296 is read as 1.
func exponentWraps() (bool, string) {
	quantity, err := resource.ParseQuantity("1e4294967296")
	if err != nil {
		return false, err.Error()
	}
	return quantity.Value() == 1, fmt.Sprintf("it counts as %d; %s", quantity.Value(), creating(pod("a", "1e4294967296")))
}
