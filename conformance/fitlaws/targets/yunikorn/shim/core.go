package main

import (
	"errors"
	_ "unsafe" // for go:linkname

	"github.com/apache/yunikorn-core/pkg/handler"
	"github.com/apache/yunikorn-core/pkg/rmproxy/rmevent"
	"github.com/apache/yunikorn-core/pkg/scheduler"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// The core's event loop and scheduling loop each do no more than call these methods. The public way to
// step them, MultiStepSchedule, sleeps 100 ms a step and cannot say when the core has settled, so they are
// linked by name. Their signatures are the same from 1.4 to 1.8.

//go:linkname setEventHandler github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).setEventHandler
func setEventHandler(*scheduler.ClusterContext, handler.EventHandler)

//go:linkname handleNodes github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).handleRMUpdateNodeEvent
func handleNodes(*scheduler.ClusterContext, *rmevent.RMUpdateNodeEvent)

//go:linkname handleApplications github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).handleRMUpdateApplicationEvent
func handleApplications(*scheduler.ClusterContext, *rmevent.RMUpdateApplicationEvent)

//go:linkname handleAllocations github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).handleRMUpdateAllocationEvent
func handleAllocations(*scheduler.ClusterContext, *rmevent.RMUpdateAllocationEvent)

//go:linkname handleConfiguration github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).processRMConfigUpdateEvent
func handleConfiguration(*scheduler.ClusterContext, *rmevent.RMConfigUpdateEvent)

//go:linkname schedule github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).schedule
func schedule(*scheduler.ClusterContext) bool

const (
	managerID = "rm"
	partition = "[" + managerID + "]default"
	user      = "user"
)

// Before 1.5 a context cannot be stopped.
type stoppable interface{ Stop() }

var _, canStop = any(&scheduler.ClusterContext{}).(stoppable)

// core is one run of YuniKorn's core, from a start to a stop.
type core struct {
	context   *scheduler.ClusterContext
	news      []any // what it has told its resource manager, which has yet to answer
	rejection error
}

func startCore(queues tree) (*core, error) {
	context, err := scheduler.NewClusterContext(managerID, "queues", []byte(queues.configuration()))
	if err != nil {
		return nil, shimkit.AdapterErrorf("YuniKorn rejects the adapter's configuration: %v", err)
	}
	c := &core{context: context}
	setEventHandler(context, c)
	return c, nil
}

func (c *core) stop() {
	if context, ok := any(c.context).(stoppable); ok {
		context.Stop()
	}
	// Usage and limits by user are global, and a real restart would lose them.
	ugm.GetUserManager().ClearUserTrackers()
	ugm.GetUserManager().ClearGroupTrackers()
	ugm.GetUserManager().ClearConfigLimits()
}

// HandleEvent takes what the core tells its resource manager. The core holds locks, so the answer must wait.
func (c *core) HandleEvent(event any) {
	switch event := event.(type) {
	case *rmevent.RMNewAllocationsEvent:
		for _, allocation := range event.Allocations {
			c.news = append(c.news, allocation)
		}
		go acknowledge(event.Channel)
	case *rmevent.RMReleaseAllocationEvent:
		for _, release := range event.ReleasedAllocations {
			c.news = append(c.news, release)
		}
		go acknowledge(event.Channel)
	case *rmevent.RMApplicationUpdateEvent:
		for _, update := range event.UpdatedApplications {
			c.news = append(c.news, update)
		}
	case *rmevent.RMNodeUpdateEvent:
		for _, rejected := range event.RejectedNodes {
			c.rejection = errors.New(rejected.Reason)
		}
	case *rmevent.RMRejectedAllocationEvent:
		for _, rejected := range event.RejectedAllocations {
			c.rejection = errors.New(rejected.Reason)
		}
	}
}

func acknowledge(channel chan *rmevent.Result) {
	channel <- &rmevent.Result{Succeeded: true}
}

func (c *core) configure(queues tree) error {
	answer := make(chan *rmevent.Result, 1)
	handleConfiguration(c.context, &rmevent.RMConfigUpdateEvent{RmID: managerID, Config: queues.configuration(), Channel: answer})
	if result := <-answer; !result.Succeeded {
		return shimkit.Refused(errors.New(result.Reason))
	}
	return nil
}

func (c *core) has(application string) bool {
	return c.context.GetApplication(application, partition) != nil
}

func (c *core) addApplication(application *si.AddApplicationRequest) {
	application.PartitionName = partition
	application.Ugi = &si.UserGroupInformation{User: user, Groups: []string{"users"}}
	request := &si.ApplicationRequest{RmID: managerID, New: []*si.AddApplicationRequest{application}}
	handleApplications(c.context, &rmevent.RMUpdateApplicationEvent{Request: request})
}

func (c *core) removeApplication(id string) {
	removal := &si.RemoveApplicationRequest{ApplicationID: id, PartitionName: partition}
	request := &si.ApplicationRequest{RmID: managerID, Remove: []*si.RemoveApplicationRequest{removal}}
	handleApplications(c.context, &rmevent.RMUpdateApplicationEvent{Request: request})
}

func (c *core) sendNode(id string, action si.NodeInfo_ActionFromRM, info *si.NodeInfo) {
	info.NodeID = id
	info.Action = action
	info.Attributes = map[string]string{common.NodePartition: partition}
	request := &si.NodeRequest{RmID: managerID, Nodes: []*si.NodeInfo{info}}
	handleNodes(c.context, &rmevent.RMUpdateNodeEvent{Request: request})
}

func (c *core) sendAllocations(request *si.AllocationRequest) {
	request.RmID = managerID
	handleAllocations(c.context, &rmevent.RMUpdateAllocationEvent{Request: request})
}

// observe lists the tasks that the core knows of, without placeholders.
func (c *core) observe() shimkit.Observation {
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, application := range c.context.GetPartition(partition).GetApplications() {
		for _, allocation := range application.GetAllAllocations() {
			if !allocation.IsPlaceholder() {
				seen.Running[taskOf(allocation.GetAllocationKey())] = shimkit.Placement{
					Node:       allocation.GetNodeID(),
					Assignment: fromResource(allocation.GetAllocatedResource()),
				}
			}
		}
		for _, request := range application.GetAllRequests() {
			if isPending(request) && !request.IsPlaceholder() {
				seen.Pending = append(seen.Pending, taskOf(request.GetAllocationKey()))
			}
		}
	}
	return seen
}
