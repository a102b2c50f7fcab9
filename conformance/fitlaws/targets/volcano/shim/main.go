// Volcano breaks ties between nodes with math/rand, which histories seed.
//go:debug randseednop=0

// The fitlaws adapter for Volcano. It runs the scheduler's cache, sessions, actions and plugins on an API
// server in memory.
package main

import (
	_ "embed"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"k8s.io/klog/v2"
	"volcano.sh/volcano/pkg/scheduler/api"

	"fitlaws/shimkit"
)

//go:embed dialect.json
var dialect []byte

func main() {
	klog.SetLogger(klog.Logger{})
	// With this set, the deviceshare plugin would ask the cluster that the adapter runs in for its settings.
	os.Unsetenv("KUBERNETES_SERVICE_HOST")
	// A history is a chain of goroutines that wake each other: more threads only add cost.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	prepareProcess()

	withVirtualTime(func(t *testing.T) {
		adapter := shimkit.Adapter{
			Name:        "volcano",
			Version:     shimkit.ModuleVersion("volcano.sh/volcano"),
			Dialect:     dialect,
			Cases:       map[string]int{"history": 200},
			HasResource: hasResource,
		}
		history := func(request struct{ Events []shimkit.Step }) (any, error) {
			return inBubble(t, func() (any, error) {
				return adapter.Play(request.Events, func() (shimkit.Scheduler, error) { return newCluster(request.Events) })
			})
		}
		adapter.Operations = map[string]shimkit.Handler{"history": shimkit.Handle(history)}
		adapter.Main()
	})
}

func hasResource(want, available shimkit.Resources) (bool, error) {
	request := api.NewResource(resourceList(discrete(want)))
	return request.LessEqual(api.NewResource(resourceList(discrete(available))), api.Zero), nil
}

// check stops a history in which the adapter's own work has failed.
func check(err error) {
	if err != nil {
		panic(shimkit.AdapterErrorf("%v", err))
	}
}
