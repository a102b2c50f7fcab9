package main

import (
	"context"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	configapi "sigs.k8s.io/kueue/apis/config/v1beta2"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	qcache "sigs.k8s.io/kueue/pkg/cache/queue"
	schdcache "sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/controller/core"
	"sigs.k8s.io/kueue/pkg/controller/core/indexer"
	"sigs.k8s.io/kueue/pkg/scheduler"
	"sigs.k8s.io/kueue/pkg/scheduler/preemption/expectations"
)

var scheme = runtime.NewScheme()

func init() { utilruntime.Must(kueue.AddToScheme(scheme)) }

// process is one life of Kueue. It is also the manager that its controllers are set up with.
type process struct {
	manager.Manager // nil, as in api
	informers       informers
	controllers     []manager.Runnable
	stop            func()
}

func (p *process) GetClient() client.Client                      { return p.informers.api }
func (p *process) GetCache() cache.Cache                         { return p.informers }
func (*process) GetScheme() *runtime.Scheme                      { return scheme }
func (*process) GetLogger() logr.Logger                          { return logr.Discard() }
func (*process) GetEventRecorderFor(string) record.EventRecorder { return &record.FakeRecorder{} }

func (*process) GetControllerOptions() config.Controller {
	again := true // Each life uses the same names.
	return config.Controller{SkipNameValidation: &again, Logger: logr.Discard()}
}

func (p *process) Add(controller manager.Runnable) error {
	p.controllers = append(p.controllers, controller)
	return nil
}

// start puts together what cmd/kueue does for a single replica, but for the integrations with jobs.
func start(api *api) *process {
	alive, die := context.WithCancel(ctx)
	scheduling, stopScheduling := context.WithCancel(alive)
	p := &process{informers: informers{api: api, alive: alive}}
	p.stop = func() {
		// A handler that is told of a write after its controller has ended may block for good.
		stopScheduling()
		time.Sleep(time.Second)
		die()
		synctest.Wait()
	}

	admitted, requeuer, preemptions := schdcache.New(api), qcache.NewRequeuer(), expectations.New()
	queues := qcache.NewManager(api, admitted, requeuer, qcache.WithPreemptionExpectations(preemptions))
	check(indexer.Setup(alive, api))
	_, err := core.SetupControllers(p, queues, admitted, &configapi.Configuration{}, nil, preemptions, nil)
	check(err)
	for _, controller := range append(p.controllers, requeuer) {
		go func() {
			defer utilruntime.HandleCrash()
			check(controller.Start(alive))
		}()
	}
	go queues.CleanUpOnContext(scheduling)
	go admitted.CleanUpOnContext(scheduling)

	time.Sleep(time.Second) // The controllers read what is stored before the scheduler starts.
	recorder := p.GetEventRecorderFor("")
	check(scheduler.New(queues, admitted, api, recorder, scheduler.WithPreemptionExpectations(preemptions)).Start(scheduling))
	return p
}
