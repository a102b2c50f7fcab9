package shimkit

import (
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// callers is the stack from its caller outwards.
func callers() (stack []runtime.Frame) {
	counters := make([]uintptr, 256)
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		stack = append(stack, frame)
	}
	return stack
}

// panicking is the part of a stack that led to the first panic on it, less the runtime's own frames.
func panicking(stack []runtime.Frame) []runtime.Frame {
	start := 0
	for i, frame := range stack[:len(stack)-1] {
		if frame.Function == "runtime.gopanic" || (i == start && inRuntime(frame)) {
			start = i + 1
		}
	}
	return stack[start:]
}

func inRuntime(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")
}

var plainNames = strings.NewReplacer("(*", "", "(", "", ")", "")

// place ends a crash's message. It holds no further parentheses, so that it can be found again.
func place(frame runtime.Frame) string {
	where := fmt.Sprintf("%s, %s:%d", path.Base(frame.Function), path.Base(frame.File), frame.Line)
	return " (in " + plainNames.Replace(where) + ")"
}

// bundled says whether this program is one of the shims that come with fitlaws.
var bundled = sync.OnceValue(func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && strings.HasPrefix(info.Main.Path, "fitlaws/targets/")
})

// isOurs says whether the innermost frame outside the standard library is in a bundled shim or in this
// kit. Those are built with -trimpath, so a file's name begins with its module's.
func isOurs(stack []runtime.Frame) bool {
	i := slices.IndexFunc(stack, func(frame runtime.Frame) bool {
		root, _, _ := strings.Cut(frame.File, "/")
		return root == "fitlaws" || strings.Contains(root, ".")
	})
	return i >= 0 && strings.HasPrefix(stack[i].File, "fitlaws/")
}
