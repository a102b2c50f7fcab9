package main

import (
	"context"
	"os"
	"testing"
	"testing/synctest"

	"fitlaws/shimkit"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Histories run in testing/synctest's bubbles. There the clock jumps ahead whenever every goroutine is
// blocked, so Kueue's batches and back-offs take no time, and "settled" does not depend on the machine's load.

// withVirtualTime runs serve with the testing.T that synctest demands, and then exits.
func withVirtualTime(serve func(*testing.T)) {
	// One default handler sleeps until a time that it took from the real clock.
	utilruntime.ErrorHandlers = nil
	// A panic in one of Kueue's goroutines is an answer, not the end of the adapter.
	utilruntime.ReallyCrash = false

	test := testing.InternalTest{Name: "adapter", F: func(t *testing.T) {
		serve(t)
		os.Exit(0)
	}}
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
}

// inBubble runs play in virtual time. Its error is the first panic, or else play's.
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
			note(shimkit.AdapterErrorf("Kueue did not stop: %v", problem))
		}
	}()
	synctest.Test(t, func(*testing.T) {
		defer func() { notePanic(recover()) }()
		note(play())
	})
	return failure
}
