// The adapter for Apache YuniKorn. It plays the resource manager, as YuniKorn's Kubernetes shim does.
package main

import (
	_ "embed"
	"encoding/json"
	"math"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/apache/yunikorn-core/pkg/common/resources"
	"github.com/apache/yunikorn-core/pkg/log"
	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
	"go.uber.org/zap"

	"fitlaws/shimkit"
)

//go:embed dialect.json
var dialectFile []byte

func main() {
	settings := zap.NewProductionConfig()
	log.InitializeLogger(zap.NewNop(), &settings)
	// What DISABLE_RESERVATION does. Otherwise any task that waits would keep a node from those that fit it.
	objects.SetReservationDelay(math.MaxInt64)

	// A history is a chain of goroutines that wake each other: more threads only add cost.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)

	withVirtualTime(func(t *testing.T) {
		adapter := shimkit.Adapter{
			Name:        "yunikorn",
			Version:     shimkit.ModuleVersion("github.com/apache/yunikorn-core"),
			Dialect:     dialect(),
			Cases:       map[string]int{"history": 1500},
			HasResource: hasResource,
		}
		history := func(request struct{ Events []shimkit.Step }) (any, error) {
			start := func() (shimkit.Scheduler, error) { return newManager(request.Events) }
			return inBubble(t, func() (any, error) { return adapter.Play(request.Events, start) })
		}
		adapter.Operations = map[string]shimkit.Handler{"history": shimkit.Handle(history), "quantity": shimkit.Handle(quantity)}
		adapter.Main()
	})
}

// dialect is dialect.json, less what this release cannot do yet.
func dialect() json.RawMessage {
	if canResize {
		return dialectFile
	}
	var choices map[string]json.RawMessage
	if err := json.Unmarshal(dialectFile, &choices); err != nil {
		panic(err)
	}
	choices["resize"] = json.RawMessage(`"unsupported"`)
	text, err := json.Marshal(choices)
	if err != nil {
		panic(err)
	}
	return text
}

func hasResource(want, available shimkit.Resources) (bool, error) {
	node := objects.NewNode(&si.NodeInfo{NodeID: "node", SchedulableResource: toResource(counts(available))})
	return node.CanAllocate(resources.NewResourceFromProto(toResource(counts(want)))), nil
}
