// Each test states what SwarmKit should do, and fails while its fault is there:
//
//	go test .
//
// The tests use SwarmKit's real store, scheduler and constraint enforcer, and some its orchestrators.
// This file is their set-up.
package swarmkit

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/api/genericresource"
	"github.com/moby/swarmkit/v2/manager/orchestrator/constraintenforcer"
	"github.com/moby/swarmkit/v2/manager/orchestrator/jobs"
	"github.com/moby/swarmkit/v2/manager/orchestrator/replicated"
	"github.com/moby/swarmkit/v2/manager/scheduler"
	"github.com/moby/swarmkit/v2/manager/state"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

const oneCPU = 1e9

// cluster has one node, "node".
type cluster struct {
	t     *testing.T
	store *store.MemoryStore
	stop  func()

	orchestrated bool
}

// withCluster runs a scenario on a fake clock, which lets each step wait until the manager is idle.
func withCluster(t *testing.T, resources *api.Resources, scenario func(*testing.T, *cluster)) {
	withProposer(t, nil, resources, scenario)
}

// withProposer passes each transaction through something in Raft's place.
func withProposer(t *testing.T, raft state.Proposer, resources *api.Resources, scenario func(*testing.T, *cluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{t: t, store: store.NewMemoryStore(raft)}
		defer c.store.Close()
		c.start()
		defer func() { c.stop() }()
		c.change(func(tx store.Tx) error {
			return store.CreateNode(tx, &api.Node{
				ID:          "node",
				Status:      api.NodeStatus{State: api.NodeStatus_READY},
				Description: &api.NodeDescription{Resources: resources},
			})
		})
		scenario(t, c)
	})
}

func (c *cluster) start() {
	placer, enforcer := scheduler.New(c.store), constraintenforcer.New(c.store)
	go placer.Run(context.Background())
	go enforcer.Run()
	c.stop = func() { placer.Stop(); enforcer.Stop() }
	if c.orchestrated {
		services, batches := replicated.NewReplicatedOrchestrator(c.store), jobs.NewOrchestrator(c.store)
		go services.Run(context.Background())
		go batches.Run(context.Background())
		c.stop = func() { placer.Stop(); enforcer.Stop(); services.Stop(); batches.Stop() }
	}
	time.Sleep(time.Minute)
}

// orchestrate adds the orchestrators of replicated services and of jobs.
func (c *cluster) orchestrate() {
	c.orchestrated = true
	c.restart()
}

// create adds a service or a job with one task that is never restarted, and gives that task's id.
func (c *cluster) create(id string, reservation *api.Resources, isJob bool) string {
	service := &api.Service{ID: id, SpecVersion: &api.Version{}, Spec: api.ServiceSpec{
		Annotations: api.Annotations{Name: id},
		Mode:        &api.ServiceSpec_Replicated{Replicated: &api.ReplicatedService{Replicas: 1}},
		Task: api.TaskSpec{
			Resources: &api.ResourceRequirements{Reservations: reservation},
			Restart:   &api.RestartPolicy{Condition: api.RestartOnNone},
		},
	}}
	if isJob {
		service.JobStatus = &api.JobStatus{}
		service.Spec.Mode = &api.ServiceSpec_ReplicatedJob{ReplicatedJob: &api.ReplicatedJob{MaxConcurrent: 1, TotalCompletions: 1}}
	}
	c.change(func(tx store.Tx) error { return store.CreateService(tx, service) })
	task := c.tasksOf(id)[0].ID
	c.report(task, api.TaskStatePending) // the network allocator's part
	if c.state(task) == api.TaskStateAssigned {
		c.report(task, api.TaskStateRunning)
	}
	return task
}

func (c *cluster) tasksOf(service string) (tasks []*api.Task) {
	c.store.View(func(tx store.ReadTx) { tasks, _ = store.FindTasks(tx, store.ByServiceID(service)) })
	return tasks
}

// restart is what a change of leader does to the manager's components.
func (c *cluster) restart() {
	c.stop()
	c.start()
}

func (c *cluster) change(write func(store.Tx) error) {
	if err := c.store.Update(write); err != nil {
		c.t.Fatal(err)
	}
	time.Sleep(time.Minute)
}

// describe is the node reporting its resources anew.
func (c *cluster) describe(resources *api.Resources) {
	c.change(func(tx store.Tx) error {
		node := store.GetNode(tx, "node")
		node.Description.Resources = resources
		return store.UpdateNode(tx, node)
	})
}

// submit adds a service and its task. If the scheduler assigns the task, its agent starts it.
func (c *cluster) submit(id string, reservation *api.Resources, options ...func(*api.Task)) {
	task := &api.Task{
		ID:           id,
		ServiceID:    id,
		Spec:         api.TaskSpec{Resources: &api.ResourceRequirements{Reservations: reservation}},
		Status:       api.TaskStatus{State: api.TaskStatePending},
		DesiredState: api.TaskStateRunning,
	}
	for _, option := range options {
		option(task)
	}
	c.change(func(tx store.Tx) error {
		spec := api.ServiceSpec{Annotations: api.Annotations{Name: id}, Task: task.Spec}
		if err := store.CreateService(tx, &api.Service{ID: id, Spec: spec}); err != nil {
			return err
		}
		return store.CreateTask(tx, task)
	})
	if c.task(id).Status.State == api.TaskStateAssigned {
		c.report(id, api.TaskStateRunning)
	}
}

// report is the agent telling the manager a task's new state.
func (c *cluster) report(id string, state api.TaskState) {
	c.change(func(tx store.Tx) error {
		task := store.GetTask(tx, id)
		task.Status.State = state
		return store.UpdateTask(tx, task)
	})
}

func (c *cluster) task(id string) (task *api.Task) {
	c.store.View(func(tx store.ReadTx) { task = store.GetTask(tx, id) })
	return task
}

func (c *cluster) state(id string) api.TaskState { return c.task(id).Status.State }

func (c *cluster) holds(id string) []string {
	return genericresource.EnvFormat(c.task(id).AssignedGenericResources, "DOCKER_RESOURCE")
}

// given stops a test whose set-up went another way than it assumes.
func (c *cluster) given(id string, state api.TaskState) {
	if c.state(id) != state {
		c.t.Fatalf("set-up: %s is %v, not %v", id, c.state(id), state)
	}
}

func cpus(count int64) *api.Resources { return &api.Resources{NanoCPUs: count * oneCPU} }

func gpus(count int64) *api.Resources {
	return &api.Resources{Generic: []*api.GenericResource{genericresource.NewDiscrete("gpu", count)}}
}

func namedGPUs(ids ...string) *api.Resources {
	return &api.Resources{Generic: genericresource.NewSet("gpu", ids...)}
}
