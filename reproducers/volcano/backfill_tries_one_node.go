package main

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// n1 loses the device that a pod holds. A pod that asks for no device is sent there in every cycle, and the
// cache turns it down, though the smaller n2 is idle.
func backfillTriesOneNode() (bool, string) {
	machine := func(name, cpu, devices string) *v1.Node {
		result := node(v1.ResourceList{"cpu": resource.MustParse(cpu), "example.com/fpga": resource.MustParse(devices)})
		result.Name = name
		return result
	}
	c := newCluster(wholeGPUs, machine("n1", "64", "1"))
	c.submit("t1", "default", 0, list("example.com/fpga", "1"))
	must(c.cache.AddOrUpdateNode(machine("n1", "64", "0")))
	must(c.cache.AddOrUpdateNode(machine("n2", "1", "1")))
	c.submit("t2", "default", 0, list("example.com/fpga", "0"))
	return c.runs("t1") && !c.runs("t2"), fmt.Sprint("t2 bound: ", c.runs("t2"))
}
