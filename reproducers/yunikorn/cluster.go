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

// cluster is a core with its default configuration and no web service, stepped by hand.
type cluster struct{ *entrypoint.ServiceContext }

func start() *cluster {
	settings := zap.NewProductionConfig()
	log.InitializeLogger(zap.NewNop(), &settings)
	c := &cluster{entrypoint.StartAllServicesWithManualScheduler()}
	registration := &si.RegisterResourceManagerRequest{RmID: rm, PolicyGroup: "queues"}
	_, err := c.RMProxy.RegisterResourceManager(registration, &mock.ResourceManagerCallback{})
	c.settle(err)
	c.settle(c.RMProxy.UpdateApplication(&si.ApplicationRequest{RmID: rm, New: []*si.AddApplicationRequest{{
		ApplicationID: app,
		QueueName:     "root.default",
		PartitionName: "default",
		Ugi:           &si.UserGroupInformation{User: "user", Groups: []string{"users"}},
		Tags:          map[string]string{"namespace": "default"},
	}}}))
	return c
}

// settle waits until the core has handled the last request, then runs some scheduling cycles.
func (c *cluster) settle(err error) {
	if err == nil {
		// An unchanged configuration queues behind the request, and its call waits for the answer.
		err = c.RMProxy.UpdateConfiguration(&si.UpdateConfigurationRequest{RmID: rm, PolicyGroup: "queues"})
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
