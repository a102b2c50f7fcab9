package main

import (
	"fmt"
	"sync"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/workload"
)

// The write that admits a borrower arrives just after the one that evicts it. It runs on, and the owner waits.
func admissionErasesEviction() (bool, string) {
	c := newCluster(map[string]amounts{"a": {gpu: "0"}, "b": {gpu: "1"}})
	evicted, admitted := make(chan struct{}), make(chan struct{})
	var admission, eviction sync.Once
	c.timing = func(wl *kueue.Workload, write func()) {
		switch {
		case wl.Name != "borrower" || !workload.IsAdmitted(wl):
			write()
		case workload.IsEvicted(wl):
			write()
			eviction.Do(func() { close(evicted) })
			<-admitted
		default:
			<-evicted
			write()
			admission.Do(func() { close(admitted) })
		}
	}
	c.submit("borrower", "a", 0, amounts{gpu: "1"})
	c.submit("owner", "b", 0, amounts{gpu: "1"})
	time.Sleep(3 * time.Second)
	borrower, owner := c.runs("borrower"), c.runs("owner")
	return borrower && !owner, fmt.Sprintf("the borrower runs: %v, the owner runs: %v", borrower, owner)
}
