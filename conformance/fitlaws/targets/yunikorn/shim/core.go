package main

import (
	"errors"
	_ "unsafe" // for go:linkname

	"github.com/apache/yunikorn-core/pkg/handler"
	"github.com/apache/yunikorn-core/pkg/rmproxy/rmevent"
	"github.com/apache/yunikorn-core/pkg/scheduler"
	"github.com/apache/yunikorn-core/pkg/scheduler/objects"
	"github.com/apache/yunikorn-core/pkg/scheduler/ugm"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// The core's event loop and scheduling loop each do no more than call these methods. The public way to
// step them, MultiStepSchedule, sleeps 100 ms a step and cannot say when the core has settled, so they are
// linked by name. Their signatures are the same from 1.3 to 1.8.

//go:linkname setEventHandler github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).setEventHandler
func setEventHandler(*scheduler.ClusterContext, handler.EventHandler)

//go:linkname handleNodes github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).handleRMUpdateNodeEvent
func handleNodes(*scheduler.ClusterContext, *rmevent.RMUpdateNodeEvent)

//go:linkname handleApplications github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).handleRMUpdateApplicationEvent
func handleApplications(*scheduler.ClusterContext, *rmevent.RMUpdateApplicationEvent)

//go:linkname handleAllocations github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).handleRMUpdateAllocationEvent
func handleAllocations(*scheduler.ClusterContext, *rmevent.RMUpdateAllocationEvent)

//go:linkname schedule github.com/apache/yunikorn-core/pkg/scheduler.(*ClusterContext).schedule
func schedule(*scheduler.ClusterContext) bool

const (
	managerID   = "rm"
	partition   = "[" + managerID + "]default"
	application = "app"
	maxCycles   = 100_000
)

// One queue with no quota, so that only the nodes limit what runs.
const configuration = `
partitions:
  - name: default
    preemption: {enabled: false}
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: default
`

// core is one run of YuniKorn's core, from a start to a stop, with one application.
type core struct {
	context   *scheduler.ClusterContext
	rejection error
}

func startCore() (*core, error) {
	context, err := scheduler.NewClusterContext(managerID, "queues", []byte(configuration))
	if err != nil {
		return nil, shimkit.AdapterErrorf("YuniKorn rejects the adapter's configuration: %v", err)
	}
	c := &core{context: context}
	setEventHandler(context, c)
	handleApplications(context, &rmevent.RMUpdateApplicationEvent{Request: &si.ApplicationRequest{
		RmID: managerID,
		New: []*si.AddApplicationRequest{{
			ApplicationID: application,
			QueueName:     "root.default",
			PartitionName: partition,
			Ugi:           &si.UserGroupInformation{User: "user", Groups: []string{"users"}},
		}},
	}})
	if c.application() == nil {
		return nil, shimkit.AdapterErrorf("YuniKorn rejects the adapter's application")
	}
	return c, nil
}

func (c *core) stop() {
	// Before 1.5 a context cannot be stopped.
	if context, ok := any(c.context).(interface{ Stop() }); ok {
		context.Stop()
	}
	// Usage by user is global, and a real restart would lose it.
	ugm.GetUserManager().ClearUserTrackers()
	ugm.GetUserManager().ClearGroupTrackers()
}

// HandleEvent takes what the core tells its resource manager.
func (c *core) HandleEvent(event any) {
	switch event := event.(type) {
	case *rmevent.RMNewAllocationsEvent:
		go acknowledge(event.Channel)
	case *rmevent.RMReleaseAllocationEvent:
		go acknowledge(event.Channel)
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

func (c *core) application() *objects.Application {
	return c.context.GetApplication(application, partition)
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

// settle runs scheduling cycles until one does nothing.
func (c *core) settle() error {
	if c.rejection != nil {
		return shimkit.Refused(c.rejection)
	}
	for range maxCycles {
		if !schedule(c.context) {
			return nil
		}
	}
	return shimkit.Nonsensef("YuniKorn has not settled after %d cycles", maxCycles)
}

func (c *core) observe() shimkit.Observation {
	if c.application() == nil {
		panic(shimkit.Nonsensef("YuniKorn has lost the application"))
	}
	seen := shimkit.Observation{Running: map[string]shimkit.Placement{}}
	for _, allocation := range c.application().GetAllAllocations() {
		seen.Running[allocation.GetAllocationKey()] = shimkit.Placement{
			Node:       allocation.GetNodeID(),
			Assignment: fromResource(allocation.GetAllocatedResource()),
		}
	}
	waiting := map[string]bool{}
	for _, request := range c.application().GetAllRequests() {
		if isPending(request) {
			waiting[request.GetAllocationKey()] = true
		}
	}
	seen.Pending = shimkit.Keys(waiting)
	return seen
}
