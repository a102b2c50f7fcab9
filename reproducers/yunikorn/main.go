// Faults in YuniKorn's core, shown through its public scheduler API. Run one with `go run . NAME`.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
)

var reproducers = map[string]func(*cluster){
	"overcommit-blocks-other-nodes": overcommitBlocksOtherNodes,
	"cluster-total-saturates":       clusterTotalSaturates,
	"pending-total-saturates":       pendingTotalSaturates,
	"running-total-saturates":       runningTotalSaturates,
	"zero-maximum-is-ignored":       zeroMaximumIsIgnored,
	"preemption-stops-at-two":       preemptionStopsAtTwo,
	"preemption-ignores-free-room":  preemptionIgnoresFreeRoom,
	"preemption-ignores-overcommit": preemptionIgnoresOvercommit,
	"victim-within-guarantee":       victimWithinGuarantee,
}

func main() {
	if len(os.Args) != 2 || reproducers[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "name one of", slices.Sorted(maps.Keys(reproducers)))
		os.Exit(2)
	}
	reproducers[os.Args[1]](start())
}
