package main

import (
	"fmt"

	"github.com/apache/yunikorn-core/pkg/entrypoint"
	"github.com/apache/yunikorn-core/pkg/log"
	"github.com/apache/yunikorn-core/pkg/mock"
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"
	"go.uber.org/zap"
)

const (
	rm        = "rm"
	app       = "app"
	partition = "[rm]default"
)

// cluster is a core with no web service, stepped by hand. It starts with the default configuration.
type cluster struct {
	*entrypoint.ServiceContext
	mock.ResourceManagerCallback
	configuration string
	victims       chan *si.AllocationRelease
}

func start() *cluster {
	settings := zap.NewProductionConfig()
	log.InitializeLogger(zap.NewNop(), &settings)
	c := &cluster{ServiceContext: entrypoint.StartAllServicesWithManualScheduler(), victims: make(chan *si.AllocationRelease, 100)}
	_, err := c.RMProxy.RegisterResourceManager(&si.RegisterResourceManagerRequest{RmID: rm, PolicyGroup: "queues"}, c)
	c.settle(err)
	c.application(app, "root.default")
	return c
}

func (c *cluster) application(id, queue string) {
	c.settle(c.RMProxy.UpdateApplication(&si.ApplicationRequest{RmID: rm, New: []*si.AddApplicationRequest{{
		ApplicationID: id,
		QueueName:     queue,
		PartitionName: "default",
		Ugi:           &si.UserGroupInformation{User: "user", Groups: []string{"users"}},
		Tags:          map[string]string{"namespace": "default"},
	}}}))
}

// settle waits until the core has handled the last request, then runs some scheduling cycles.
func (c *cluster) settle(err error) {
	if err == nil {
		// The configuration queues behind the request, and its call waits for the answer.
		err = c.RMProxy.UpdateConfiguration(&si.UpdateConfigurationRequest{RmID: rm, PolicyGroup: "queues", Config: c.configuration})
	}
	if err != nil {
		panic(err)
	}
	c.Scheduler.MultiStepSchedule(2)
}

func resource(memory, pods int64) *si.Resource {
	return &si.Resource{Resources: map[string]*si.Quantity{"memory": {Value: memory}, "pods": {Value: pods}}}
}

func (c *cluster) node(action si.NodeInfo_ActionFromRM, id string, memory int64) {
	node := &si.NodeInfo{NodeID: id, Action: action, SchedulableResource: resource(memory, 110)}
	c.settle(c.RMProxy.UpdateNode(&si.NodeRequest{RmID: rm, Nodes: []*si.NodeInfo{node}}))
}

func (c *cluster) submit(id string, memory int64) {
	c.settle(c.RMProxy.UpdateAllocation(&si.AllocationRequest{RmID: rm, Allocations: []*si.Allocation{{
		AllocationKey: id, ApplicationID: app, PartitionName: "default", ResourcePerAlloc: resource(memory, 1),
	}}}))
}

func (c *cluster) release(id string) {
	releases := &si.AllocationReleasesRequest{AllocationsToRelease: []*si.AllocationRelease{{
		AllocationKey:   id,
		ApplicationID:   app,
		PartitionName:   "default",
		TerminationType: si.TerminationType_STOPPED_BY_RM,
	}}}
	c.settle(c.RMProxy.UpdateAllocation(&si.AllocationRequest{RmID: rm, Releases: releases}))
}

// report says whether a task waits although the node's own check has room for it.
func (c *cluster) report(task, nodeID string) {
	context := c.Scheduler.GetClusterContext()
	application, root := context.GetApplication(app, partition), context.GetQueue("root", partition)
	ask, node := application.GetAllocationAsk(task), context.GetNode(nodeID, partition)
	if ask.IsAllocated() || !node.CanAllocate(ask.GetAllocatedResource()) {
		fmt.Printf("not reproduced: %v\n", ask)
		return
	}
	fmt.Printf("REPRODUCED: %s waits for %v, and %s has %v free\n",
		task, ask.GetAllocatedResource(), nodeID, node.GetAvailableResource())
	fmt.Printf("root queue: maximum %v, allocated %v; application: pending %v\n",
		root.GetMaxResource(), root.GetAllocatedResource(), application.GetPendingResource())
}
