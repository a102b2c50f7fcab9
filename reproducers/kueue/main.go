// Faults in Kueue's scheduler. Run one with `go run . NAME`.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
)

var reproducers = map[string]func() (reproduced bool, seen string){
	"admission-erases-eviction":      admissionErasesEviction,
	"zero-request-preempts-for-ever": zeroRequestPreemptsForEver,
	"borrowers-preempt-for-ever":     borrowersPreemptForEver,
	"zero-pod-set-drops-the-rest":    zeroPodSetDropsTheRest,
	"millicores-wrap":                millicoresWrap,
	"quota-total-wraps":              quotaTotalWraps,
}

func main() {
	if len(os.Args) != 2 || reproducers[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "name one of", slices.Sorted(maps.Keys(reproducers)))
		os.Exit(2)
	}
	ctrl.SetLogger(logr.Discard())
	if reproduced, seen := reproducers[os.Args[1]](); reproduced {
		fmt.Println("REPRODUCED:", seen)
	} else {
		fmt.Println("not reproduced:", seen)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
