package shimkit

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
)

// failure is the protocol's error object.
type failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (f *failure) Error() string { return f.Message }

// Refused marks err as the system's own validation error. Refused(nil) is nil.
func Refused(err error) error {
	if err == nil {
		return nil
	}
	return &failure{"refused", err.Error()}
}

// AdapterErrorf says that the adapter itself could not do its job, which is never a finding.
// A handler may return it or panic with it.
func AdapterErrorf(format string, args ...any) error {
	return &failure{"adapter", fmt.Sprintf(format, args...)}
}

// Recover turns a panic into an error in *err. Handlers are covered already; a goroutine that runs the
// system's code needs its own `defer shimkit.Recover(&err)`.
func Recover(err *error) {
	value := recover()
	if value == nil {
		return
	}
	var marked *failure
	if cause, ok := value.(error); ok && errors.As(cause, &marked) {
		*err = cause
		return
	}
	fmt.Fprintf(os.Stderr, "panic: %v\n%s", value, debug.Stack())
	*err = fmt.Errorf("panic: %v", value)
}

// classify gives an error its type on the wire. One that nobody marked is a crash of the system.
func classify(err error) *failure {
	var marked *failure
	if errors.As(err, &marked) {
		return &failure{marked.Type, err.Error()}
	}
	return &failure{"crash", err.Error()}
}
