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

// Nonsensef says that the system did something that no answer can express, such as never settling. It is
// reported as a crash. A handler may return it or panic with it.
func Nonsensef(format string, args ...any) error {
	return &failure{"crash", "nonsense: " + fmt.Sprintf(format, args...) + place(callers()[1])}
}

// Recover turns a panic into an error in *err. Handlers are covered already; a goroutine that runs the
// system's code needs its own `defer shimkit.Recover(&err)`.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = Panicked(value)
	}
}

// Panicked is the error for a recovered value. It must be called before the deferred function returns,
// while the stack still shows where the panic arose.
func Panicked(value any) error {
	var marked *failure
	if cause, ok := value.(error); ok && errors.As(cause, &marked) {
		return cause
	}
	fmt.Fprintf(os.Stderr, "panic: %v\n%s", value, debug.Stack())
	stack := panicking(callers())
	message := fmt.Sprintf("panic: %v%s", value, place(stack[0]))
	if bundled() && isOurs(stack) {
		return AdapterErrorf("fitlaws' own shim failed, and may not suit this version of the system: %s", message)
	}
	return errors.New(message)
}

// classify gives an error its type on the wire. One that nobody marked is a crash of the system.
func classify(err error) *failure {
	var marked *failure
	if errors.As(err, &marked) {
		return &failure{marked.Type, err.Error()}
	}
	return &failure{"crash", err.Error()}
}
