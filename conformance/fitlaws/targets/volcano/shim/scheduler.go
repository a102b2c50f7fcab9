package main

import (
	_ "embed"
	"reflect"
	"strings"
	"testing/synctest"

	kubefake "k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/record"
	volcanofake "volcano.sh/apis/pkg/client/clientset/versioned/fake"
	"volcano.sh/volcano/cmd/scheduler/app/options"
	volcano "volcano.sh/volcano/pkg/scheduler"
	_ "volcano.sh/volcano/pkg/scheduler/actions"
	"volcano.sh/volcano/pkg/scheduler/api"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/gpushare"
	"volcano.sh/volcano/pkg/scheduler/api/devices/nvidia/vgpu"
	"volcano.sh/volcano/pkg/scheduler/cache"
	"volcano.sh/volcano/pkg/scheduler/conf"
	"volcano.sh/volcano/pkg/scheduler/framework"
	"volcano.sh/volcano/pkg/scheduler/metrics"
)

const schedulerName = "volcano"

//go:embed scheduler.yaml
var configuration string

// prepareProcess does what the scheduler's program does once. The deviceshare plugin would register only
// the pool of the first history.
func prepareProcess() {
	options.Default().NodeWorkerThreads = 1
	metrics.InitKubeSchedulerRelatedMetrics()
	api.RegisterDevice(gpushare.DeviceName)
	api.RegisterDevice(vgpu.DeviceName)
}

// scheduler is one life of Volcano's scheduler.
type scheduler struct {
	actions   []framework.Action
	tiers     []conf.Tier
	arguments []conf.Configuration
	cache     *cache.SchedulerCache
	stopped   chan struct{}
	cutOff    bool // nothing that its goroutines still do reaches the API
}

// startScheduler keeps the order of Scheduler.Run: the configuration is read, and the cache is filled.
func startScheduler(server *apiServer, gpus gpuPool, troubles *troubles) *scheduler {
	// A new process has no pool until its first session builds the deviceshare plugin.
	gpushare.GpuNumberEnable, vgpu.VGPUEnable = false, false
	actions, tiers, arguments, _, err := volcano.UnmarshalSchedulerConf(strings.Replace(configuration, "GPU_POOL", gpus.setting(), 1))
	check(err)
	conf.EnabledActionMap = map[string]bool{}
	for _, action := range actions {
		conf.EnabledActionMap[action.Name()] = true
	}

	s := &scheduler{actions: actions, tiers: tiers, arguments: arguments, stopped: make(chan struct{})}
	// Only the clients of this cache are mocks. It has the usual informers, binder, evictor and status updater.
	s.cache = cache.NewCustomMockSchedulerCache(schedulerName, nil, nil, nil, nil, &record.FakeRecorder{})
	s.cache.Binder = unreliableBinder{s.cache.Binder, troubles, s}
	server.serve(&s.cutOff, &s.cache.Client().(*kubefake.Clientset).Fake, &s.cache.VCClient().(*volcanofake.Clientset).Fake)
	s.cache.Run(s.stopped)
	synctest.Wait() // Until it watches.
	return s
}

// runSession is one scheduling cycle. Volcano's own loop around it is private, and opens a socket.
func (s *scheduler) runSession() {
	session := framework.OpenSession(s.cache, s.tiers, s.arguments)
	defer framework.CloseSession(session)
	for _, action := range s.actions {
		action.Execute(session)
	}
}

// stop ends the cache's goroutines. Volcano leaves those of its private work queues to the end of the process.
func (s *scheduler) stop() {
	s.cutOff = true
	close(s.stopped)
	fields := reflect.ValueOf(s.cache).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); field.Kind() == reflect.Interface {
			value := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface()
			if queue, ok := value.(interface{ ShutDown() }); ok {
				queue.ShutDown()
			}
		}
	}
}
