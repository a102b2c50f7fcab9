// Faults in Kubernetes. Run one with `go run . NAME`.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
)

var reproducers = map[string]func() (reproduced bool, seen string){
	"quantity-overflows":               quantityOverflows,
	"pod-total-wraps":                  podTotalWraps,
	"node-total-wraps":                 nodeTotalWraps,
	"scale-down-unnoticed":             scaleDownUnnoticed,
	"score-overflows":                  scoreOverflows,
	"device-overhead-ignored":          deviceOverheadIgnored,
	"preemptor-is-forgotten":           inVirtualTime(preemptorIsForgotten),
	"unbound-victim-wakes-nobody":      unboundVictimWakesNobody,
	"lost-reply-deletes-claim":         inVirtualTime(lostReplyDeletesClaim),
	"lost-reply-frees-the-room":        inVirtualTime(lostReplyFreesTheRoom),
	"failed-binding-leaves-claim-name": inVirtualTime(failedBindingLeavesClaimName),
	"failed-binding-keeps-device":      inVirtualTime(failedBindingKeepsDevice),
	"relist-wakes-nobody":              inVirtualTime(relistWakesNobody),
	"abandoned-devices-wake-nobody":    inVirtualTime(abandonedDevicesWakeNobody),
	"spare-member-keeps-nomination":    inVirtualTime(spareMemberKeepsNomination),
	"negative-quantity-wrong":          negativeQuantityWrong,
	"printing-drops-unit":              printingDropsUnit,
	"exponent-wraps":                   exponentWraps,
	"no-digits-is-zero":                noDigitsIsZero,
}

func main() {
	if len(os.Args) != 2 || reproducers[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "name one of", slices.Sorted(maps.Keys(reproducers)))
		os.Exit(2)
	}
	if reproduced, seen := reproducers[os.Args[1]](); reproduced {
		fmt.Println("REPRODUCED:", seen)
	} else {
		fmt.Println("not reproduced:", seen)
	}
}
