package main

import (
	"context"
	"os"
	"testing"
	"testing/synctest"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"fitlaws/shimkit"
)

// Histories run in testing/synctest's bubbles, where the clock jumps ahead whenever every goroutine is blocked.

// bindPeriod is how often the cache sends its bindings.
const bindPeriod = 20 * time.Millisecond

// pass lets virtual time go by, and returns when the cache has done all that fell due.
func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// withVirtualTime runs serve with the testing.T that synctest demands, and then exits.
func withVirtualTime(serve func(*testing.T)) {
	// One default handler sleeps until a time that it took from the real clock.
	utilruntime.ErrorHandlers = nil
	// A panic in one of the cache's goroutines is an answer, not the end of the adapter.
	utilruntime.ReallyCrash = false

	test := testing.InternalTest{Name: "adapter", F: func(t *testing.T) {
		serve(t)
		os.Exit(0)
	}}
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
}

// inBubble runs play in virtual time. Its error is the first panic in any goroutine, or else play's.
func inBubble(t *testing.T, play func() (any, error)) (result any, failure error) {
	notePanic := func(problem any) {
		if problem != nil && failure == nil {
			failure = shimkit.Panicked(problem)
		}
	}
	utilruntime.PanicHandlers = []func(context.Context, any){func(_ context.Context, problem any) { notePanic(problem) }}
	defer func() {
		if problem := recover(); problem != nil && failure == nil {
			failure = shimkit.AdapterErrorf("the scheduler did not stop: %v", problem)
		}
	}()
	synctest.Test(t, func(*testing.T) {
		defer func() { notePanic(recover()) }()
		var err error
		if result, err = play(); failure == nil {
			failure = err
		}
	})
	return result, failure
}
