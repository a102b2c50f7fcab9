package main

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// "Gi", as left by a template whose variable was empty, is read as 0. The grammar demands a number.
func noDigitsIsZero() (bool, string) {
	quantity, err := resource.ParseQuantity("Gi")
	if err != nil {
		return false, err.Error()
	}
	return quantity.IsZero(), fmt.Sprintf("Gi counts as %d; %s", quantity.Value(), creating(pod("a", "Gi")))
}
