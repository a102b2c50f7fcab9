package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"fitlaws/shimkit"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Histories run in testing/synctest's bubbles. There the clock jumps ahead whenever every goroutine is
// blocked, so the scheduler's back-offs take no time, and "settled" does not depend on the machine's load.

const (
	// maxBackoffSeconds is the least that the scheduler allows. Even a virtual second costs its timers' work.
	maxBackoffSeconds = 1
	// patience outlasts several back-offs. It stays far below the 5 minutes after which the scheduler
	// retries pods that no event has woken, which would hide a lost wake-up.
	patience = 4 * time.Second
	// deletionTime is how long it takes to delete a victim, or a pod's claims, and a moment is longer.
	deletionTime = time.Millisecond
	moment       = 10 * deletionTime
	// slowCall is the least that a call hangs. Assumed pods once expired after 30 s.
	slowCall = 35 * time.Second
	// claimTimeout is how long the DRA plugin waits to hear of a claim that it has made.
	claimTimeout = 2 * time.Minute
	// longestRelistSeconds is the longest back-off of a reflector, with its jitter.
	longestRelistSeconds = 60
)

func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// withVirtualTime runs serve with the testing.T that synctest demands, and then exits.
func withVirtualTime(serve func(*testing.T)) {
	// The scheduler listens for this signal. The runtime's own channels for that must not be in a bubble.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR2)
	// One default handler sleeps until a time that it took from the real clock.
	utilruntime.ErrorHandlers = nil
	// A panic in one of the scheduler's goroutines is an answer, not the end of the adapter.
	utilruntime.ReallyCrash = false

	test := testing.InternalTest{Name: "adapter", F: func(t *testing.T) {
		serve(t)
		os.Exit(0)
	}}
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
}

// inBubble runs play in virtual time. Its error is play's, or else the first panic.
func inBubble(t *testing.T, play func() error) (failure error) {
	note := func(err error) {
		if failure == nil {
			failure = err
		}
	}
	notePanic := func(problem any) {
		if problem != nil {
			note(shimkit.Panicked(problem))
		}
	}
	utilruntime.PanicHandlers = []func(context.Context, any){func(_ context.Context, problem any) { notePanic(problem) }}
	defer func() {
		if problem := recover(); problem != nil {
			note(shimkit.AdapterErrorf("the scheduler did not stop: %v", problem))
		}
	}()
	synctest.Test(t, func(*testing.T) {
		defer func() { notePanic(recover()) }()
		note(play())
	})
	return failure
}
