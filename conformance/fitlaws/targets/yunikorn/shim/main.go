// The adapter for Apache YuniKorn. It plays the resource manager, as YuniKorn's Kubernetes shim does.
package main

import (
	_ "embed"
	"encoding/json"
	"math"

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
	// What DISABLE_RESERVATION does. Otherwise an answer would depend on how long its history took.
	objects.SetReservationDelay(math.MaxInt64)

	shimkit.Adapter{
		Name:        "yunikorn",
		Version:     shimkit.ModuleVersion("github.com/apache/yunikorn-core"),
		Dialect:     dialect(),
		HasResource: hasResource,
		History:     history,
		Operations:  map[string]shimkit.Handler{"quantity": shimkit.Handle(quantity)},
	}.Main()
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
