package main

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// 1000E is printed, and so stored, as 1.
func printingDropsUnit() (bool, string) {
	quantity := resource.MustParse("1000E")
	printed := quantity.String()
	return !quantity.Equal(resource.MustParse(printed)), fmt.Sprintf("1000E is printed as %s; %s", printed, creating(pod("a", "1000E")))
}
