package main

import (
	"strings"
	"time"

	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Observe lets time pass until nothing more is preempted. A pod that the scheduler has parked as
// unschedulable stays so until the next event; any other without a node may be waiting for a timer.
func (c *cluster) Observe() (shimkit.Observation, error) {
	for {
		before := len(c.preempted)
		pass(moment)
		if left := time.Until(c.process.slowUntil); left > 0 {
			pass(left)
		}
		if c.awaitsLostClaim() {
			for waited := time.Duration(0); waited < claimTimeout && c.awaitsLostClaim(); waited += time.Second {
				pass(time.Second)
			}
			pass(patience) // It then deletes the claim, which may take several attempts.
		}
		seen := c.observe()
		for waited := time.Duration(0); waited < patience && len(c.preempted) == before && !c.rests(seen); waited += time.Second {
			pass(time.Second)
			seen = c.observe()
		}
		if c.process.ended() {
			check(c.OnRestart())
		} else if len(c.preempted) == before || shimkit.Restless(c.preempted) {
			return seen, nil
		}
	}
}

func (c *cluster) rests(seen shimkit.Observation) bool {
	return c.process.ended() || len(seen.Pending) == len(c.process.scheduler.SchedulingQueue.UnschedulablePods())
}

// awaitsLostClaim says whether the scheduler is still writing claims for a pod that has gone, and holds their
// devices. It looks once a second for a claim that it has made, which may have been collected meanwhile.
func (c *cluster) awaitsLostClaim() bool {
	if c.store.holding || len(c.process.slowCalls) > 0 {
		return false
	}
	for name := range c.names {
		if c.store.pods[name] == nil && c.process.scheduler.Profiles[v1.DefaultSchedulerName].GetPodInPreBind(types.UID(name)) != nil {
			return true
		}
	}
	return false
}

func (c *cluster) observe() shimkit.Observation {
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, name := range shimkit.Keys(c.store.pods) {
		pod, id := c.store.pods[name], c.names[name]
		if pod.Spec.NodeName == "" {
			seen.Pending = append(seen.Pending, id)
		} else if pod.Status.Phase != v1.PodFailed {
			seen.Running[id] = shimkit.Placement{Node: c.names[pod.Spec.NodeName], Assignment: c.assignment(pod)}
		}
	}
	return seen
}

// assignment is the devices in the pod's claims, and its requests for every other kind.
func (c *cluster) assignment(pod *v1.Pod) shimkit.Resources {
	held := c.requests(pod)
	var claims []string
	for _, share := range pod.Spec.ResourceClaims {
		claims = append(claims, *share.ResourceClaimName)
	}
	if status := pod.Status.ExtendedResourceClaimStatus; status != nil {
		claims = append(claims, status.ResourceClaimName)
		for _, mapping := range status.RequestMappings {
			held[c.kind(v1.ResourceName(mapping.ResourceName))] = shimkit.Named()
		}
	}
	for _, name := range claims {
		claim, err := c.claims().Get(ctx, name, metav1.GetOptions{})
		if !found(err) || claim.Status.Allocation == nil {
			continue
		}
		for _, device := range claim.Status.Allocation.Devices.Results {
			kind := c.names[strings.TrimSuffix(device.Driver, "."+domain)]
			held[kind] = shimkit.Named(append(held[kind].IDs, c.names[device.Device])...)
		}
	}
	return held
}
