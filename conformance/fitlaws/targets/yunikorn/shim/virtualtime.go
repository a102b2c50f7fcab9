package main

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/yunikorn-core/pkg/events"

	"fitlaws/shimkit"
)

// Histories run in testing/synctest's bubbles, where the clock jumps ahead whenever every goroutine is blocked.

// pass lets virtual time go by, and the core's timers do their work.
func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// withVirtualTime runs serve with the testing.T that synctest demands, and then exits.
func withVirtualTime(serve func(*testing.T)) {
	// Every core shares this, so its channels must not belong to one bubble.
	events.GetEventSystem()

	test := testing.InternalTest{Name: "adapter", F: func(t *testing.T) {
		serve(t)
		os.Exit(0)
	}}
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
}

func inBubble(t *testing.T, play func() (any, error)) (result any, err error) {
	defer func() {
		// synctest complains of goroutines that are left, which is all of them where a core cannot be stopped.
		if problem := recover(); problem != nil && canStop && err == nil {
			err = shimkit.AdapterErrorf("the core did not stop: %v", problem)
		}
	}()
	synctest.Test(t, func(*testing.T) {
		defer shimkit.Recover(&err)
		result, err = play()
	})
	return result, err
}
