package main

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"testing/synctest"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// inVirtualTime runs a reproducer that waits for minutes on the fake clock of testing/synctest.
func inVirtualTime(reproducer func() (bool, string)) func() (bool, string) {
	return func() (reproduced bool, seen string) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR2) // The scheduler would do so inside the bubble.
		utilruntime.ErrorHandlers = nil                         // One of them sleeps by the real clock.
		done := make(chan struct{})
		test := testing.InternalTest{Name: "reproducer", F: func(t *testing.T) {
			synctest.Test(t, func(*testing.T) {
				reproduced, seen = reproducer()
				close(done)
				select {}
			})
		}}
		go testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}, nil, nil)
		<-done
		return reproduced, seen
	}
}
