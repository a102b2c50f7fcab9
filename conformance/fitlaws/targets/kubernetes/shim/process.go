package main

import (
	"context"
	"errors"
	"testing/synctest"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes/fake"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/events"
	"k8s.io/kubernetes/pkg/scheduler"
)

// process is one run of kube-scheduler, and the API as that sees it. Once it has ended, nothing that its
// goroutines still do reaches the API.
type process struct {
	*fake.Clientset
	cluster   *cluster
	scheduler *scheduler.Scheduler
	informers informers.SharedInformerFactory
	life      context.Context
	end       context.CancelFunc
	slowCalls []chan struct{}
	slowUntil time.Time // before which no observation is taken

	refusalDelays map[string]time.Duration // for each pod's next binding that the API turns down
}

var (
	errEnded = errors.New("the process has ended")
	// The binder would repeat a call at once after some other errors, and the scheduler would never know.
	errTimeout = apierrors.NewTimeoutError("the request did not complete", 0)
)

// start follows the order of cmd/kube-scheduler's Run.
func (c *cluster) start() {
	p := &process{Clientset: c.store.client(), cluster: c, refusalDelays: map[string]time.Duration{}}
	c.process, c.store.watches = p, map[string]*stream{}
	p.life, p.end = context.WithCancel(ctx)
	p.PrependReactor("*", "*", func(clienttesting.Action) (bool, runtime.Object, error) { return p.ended(), nil, errEnded })
	p.informers = scheduler.NewInformerFactory(p, 0, nil)
	noEvents := func(string) events.EventRecorderLogger { return &events.FakeRecorder{} }
	p.scheduler = must(scheduler.New(p.life, p, p.informers, nil, noEvents,
		scheduler.WithParallelism(1), scheduler.WithPodMaxBackoffSeconds(maxBackoffSeconds)))
	p.informers.Start(p.life.Done())
	p.informers.WaitForCacheSync(p.life.Done())
	check(p.scheduler.WaitForHandlersSync(p.life))
	go p.scheduler.Run(p.life)
}

func (p *process) ended() bool { return p.life.Err() != nil }

func (p *process) stop() {
	p.end()
	p.releaseCalls()
	p.informers.Shutdown()
	pass(patience)
}

func (p *process) releaseCalls() {
	for _, call := range p.slowCalls {
		close(call)
		synctest.Wait()
	}
	p.slowCalls = nil
}

type schedulersCore struct {
	corev1client.CoreV1Interface
	process *process
}

type schedulersPods struct {
	corev1client.PodInterface
	process *process
}

func (p *process) CoreV1() corev1client.CoreV1Interface {
	return schedulersCore{p.Clientset.CoreV1(), p}
}

func (s schedulersCore) Pods(namespace string) corev1client.PodInterface {
	return schedulersPods{s.CoreV1Interface.Pods(namespace), s.process}
}

// Bind is the call that a history can spoil.
func (s schedulersPods) Bind(ctx context.Context, binding *v1.Binding, options metav1.CreateOptions) error {
	p, trouble := s.process, ""
	if c := p.cluster; len(c.callTroubles) > 0 && !p.ended() {
		trouble, c.callTroubles = c.callTroubles[0], c.callTroubles[1:]
	}
	switch trouble {
	case "failed-call":
		return errTimeout
	case "lost-reply":
		_ = s.PodInterface.Bind(ctx, binding, options)
		time.Sleep(deletionTime) // News that is not disturbed is quicker than a timeout.
		return errTimeout
	case "slow-call":
		released := make(chan struct{})
		p.slowCalls, p.slowUntil = append(p.slowCalls, released), time.Now().Add(slowCall)
		<-released
	case "crash":
		p.end()
	}
	err := s.PodInterface.Bind(ctx, binding, options)
	if err != nil && !p.ended() {
		p.delayRefusal(binding.Name)
	}
	return err
}

// delayRefusal lets the clock move. The scheduler tries a gang's deleted pod again at once, until it hears of
// the deletion, and that news may be waiting for a timer.
func (p *process) delayRefusal(pod string) {
	delay := p.refusalDelays[pod]
	p.refusalDelays[pod] = min(4*delay+deletionTime, time.Second)
	if until := time.Now().Add(delay + moment); delay > 0 && until.After(p.slowUntil) {
		p.slowUntil = until
	}
	time.Sleep(delay)
}
