// The adapter for Volcano. It calls pkg/scheduler/api as Volcano's cache and allocate action do.
package main

import (
	_ "embed"

	"k8s.io/klog/v2"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"

	"fitlaws/shimkit"
)

//go:embed dialect.json
var dialect []byte

func main() {
	klog.SetLogger(klog.Logger{})
	// What the scheduler's setting deviceshare.GPUNumberEnable does.
	gpushare.GpuNumberEnable = true

	shimkit.Adapter{
		Name:        "volcano",
		Version:     shimkit.ModuleVersion("volcano.sh/volcano"),
		Dialect:     dialect,
		HasResource: hasResource,
		History:     history,
	}.Main()
}

func hasResource(want, available shimkit.Resources) (bool, error) {
	request := api.NewResource(resourceList(discrete(want)))
	return request.LessEqual(api.NewResource(resourceList(discrete(available))), api.Zero), nil
}
