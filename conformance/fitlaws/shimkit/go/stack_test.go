package shimkit

import (
	"regexp"
	"runtime"
	"testing"
)

type ledger struct{ held map[string]int }

func (l *ledger) charge() { l.held["gpu"]++ }

func chargeAndPanicAgain() {
	defer func() { panic(recover()) }()
	new(ledger).charge()
}

func TestACrashEndsWithItsPlace(t *testing.T) {
	inCharge := `^panic: .*nil map.* \(in shimkit\.ledger\.charge, stack_test\.go:11\)$`
	for _, each := range []struct {
		act  func()
		want string
	}{
		{func() { new(ledger).charge() }, inCharge},
		{chargeAndPanicAgain, inCharge},
		{func() { (*ledger)(nil).charge() }, `nil pointer.* \(in shimkit\.ledger\.charge, stack_test\.go:11\)$`},
		{func() { panic("oops") }, `^panic: oops \(in shimkit\.TestACrash[\w.]+, stack_test\.go:\d+\)$`},
		{func() { panic(Nonsensef("%d", 3)) }, `^nonsense: 3 \(in shimkit\.TestACrash[\w.]+, stack_test\.go:\d+\)$`},
	} {
		_, err := call(func([]byte) (any, error) { each.act(); return nil, nil }, nil)
		if got := classify(err); got.Type != "crash" || !regexp.MustCompile(each.want).MatchString(got.Message) {
			t.Errorf("got %s %q, want %s", got.Type, got.Message, each.want)
		}
	}
}

func TestAPanicBelongsToTheInnermostFrameOutsideTheStandardLibrary(t *testing.T) {
	standard := runtime.Frame{File: "reflect/value.go"}
	shim := runtime.Frame{File: "fitlaws/targets/kubernetes/call.go"}
	system := runtime.Frame{File: "k8s.io/kubernetes@v1.36.0/pkg/fit.go"}
	if !isOurs([]runtime.Frame{standard, shim, system}) || isOurs([]runtime.Frame{standard, system, shim}) {
		t.Error("the wrong code is blamed")
	}
}
