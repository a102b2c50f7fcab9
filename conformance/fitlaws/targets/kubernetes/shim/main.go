// The scheduler breaks ties between nodes with math/rand, which histories seed.
//go:debug randseednop=0

// The fitlaws adapter for Kubernetes.
package main

import (
	_ "embed"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"fitlaws/shimkit"

	"github.com/go-logr/logr"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/klog/v2"
)

//go:embed dialect.json
var dialect []byte

func main() {
	klog.SetLogger(logr.Discard())
	// A history is a chain of goroutines that wake each other: more threads only add cost.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	// Named kinds need these. They are on by default from v1.36.
	enable("DRAExtendedResource", "DRADeviceTaints")
	withVirtualTime(func(t *testing.T) {
		shimkit.Adapter{
			Name:        "kubernetes",
			Version:     shimkit.ModuleVersion("k8s.io/kubernetes"),
			Dialect:     dialect,
			Cases:       map[string]int{"history": 300},
			HasResource: hasResource,
			Enforce:     enforce,
			History:     func(events []shimkit.Event) ([]shimkit.Observation, error) { return history(t, events) },
			Operations:  map[string]shimkit.Handler{"quantity": shimkit.Handle(quantity)},
		}.Main()
	})
}

// enable switches on those of the feature gates that this release has.
func enable(gates ...string) {
	for known := range utilfeature.DefaultMutableFeatureGate.GetAll() {
		if slices.Contains(gates, string(known)) {
			check(utilfeature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{string(known): true}))
		}
	}
}
