// The scheduler breaks ties between nodes with math/rand, which histories seed.
//go:debug randseednop=0

// The fitlaws adapter for Kubernetes.
package main

import (
	_ "embed"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"fitlaws/shimkit"

	"github.com/go-logr/logr"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/klog/v2"
)

//go:embed dialect.json
var dialect []byte

func main() {
	klog.SetLogger(logr.Discard())
	if len(os.Args) == 3 && os.Args[1] == kubeletArgument {
		serveKubelet(os.Args[2])
		return
	}
	// A history is a chain of goroutines that wake each other: more threads only add cost.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	// Named kinds and shares need these. They are on by default from v1.36.
	for _, gate := range []featuregate.Feature{"DRAExtendedResource", "DRADeviceTaints", "DRAConsumableCapacity"} {
		setGate(gate, true)
	}
	adapter := shimkit.Adapter{
		Name:        "kubernetes",
		Version:     shimkit.ModuleVersion("k8s.io/kubernetes"),
		Dialect:     dialect,
		Cases:       map[string]int{"history": 200}, // With gangs and disturbances, one takes twice as long.
		Players:     2,                              // Feature gates, math/rand and panic handlers are global.
		HasResource: hasResource,
		Enforce:     enforce,
		Operations:  map[string]shimkit.Handler{"quantity": shimkit.Handle(quantity)},
	}
	withVirtualTime(func(t *testing.T) {
		adapter.Operations["history"] = shimkit.Handle(func(request struct{ Events []shimkit.Step }) (any, error) {
			return history(t, adapter, request.Events)
		})
		adapter.Main()
	})
}

var knownGates = utilfeature.DefaultMutableFeatureGate.GetAll()

// setGate leaves alone a feature gate that this release does not have.
func setGate(gate featuregate.Feature, on bool) {
	if _, known := knownGates[gate]; known && utilfeature.DefaultFeatureGate.Enabled(gate) != on {
		check(utilfeature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{string(gate): on}))
	}
}
