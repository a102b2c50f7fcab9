// The fitlaws adapter for Kueue.
package main

import (
	_ "embed"
	"runtime"
	"runtime/debug"
	"testing"

	"fitlaws/shimkit"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

//go:embed dialect.json
var dialect []byte

func main() {
	klog.SetLogger(logr.Discard())
	ctrl.SetLogger(logr.Discard())
	// A history is a chain of goroutines that wake each other: more threads only add cost.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	withVirtualTime(func(t *testing.T) {
		adapter := shimkit.Adapter{
			Name:    "kueue",
			Version: shimkit.ModuleVersion("sigs.k8s.io/kueue"),
			Dialect: dialect,
			Cases:   map[string]int{"history": 300},
		}
		history := func(request struct{ Events []shimkit.Step }) (observations any, err error) {
			err = inBubble(t, func() (err error) {
				observations, err = adapter.Play(request.Events, newCluster)
				return err
			})
			return observations, err
		}
		adapter.Operations = map[string]shimkit.Handler{"history": shimkit.Handle(history)}
		adapter.Main()
	})
}

// check ends the request with an adapter error, for a call that has no reason to fail.
func check(err error) {
	if err != nil {
		panic(shimkit.AdapterErrorf("%v", err))
	}
}
