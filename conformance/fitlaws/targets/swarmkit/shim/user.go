package main

import (
	"fmt"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/manager/constraint"
	"github.com/moby/swarmkit/v2/manager/orchestrator"
	"github.com/moby/swarmkit/v2/manager/state/store"
)

// habit is how the user has tasks run. Each has a target of its own.
type habit string

const (
	createsServices habit = "services"
	runsJobs        habit = "jobs"
	updatesServices habit = "updates"
)

// user is what the adapter keeps of its requests, which it writes to the store as the control API would.
type user struct {
	habit      habit
	containers bool              // whether specs have one
	services   map[string]string // task → the service that is to run it, until that is removed or updated
	homes      map[string]string // pinned task → its node
	unborn     map[string]bool   // pinned tasks that the global orchestrator has yet to create
	idle       []string          // services that have no task left to run, oldest first
}

func newUser(habit habit) user {
	return user{habit: habit, services: map[string]string{}, homes: map[string]string{}, unborn: map[string]bool{}}
}

func (c *cluster) OnNode(spec shimkit.NodeSpec) error {
	node := c.kinds.toNode(spec.Node)
	return c.change(func(tx store.Tx) error {
		old := store.GetNode(tx, node.ID)
		if old == nil {
			return store.CreateNode(tx, node)
		}
		node.Meta = old.Meta
		return store.UpdateNode(tx, node)
	})
}

// OnRemove deletes a node and orphans its tasks in one transaction, as the control API does.
func (c *cluster) OnRemove(node string) error {
	c.shutDown(node)
	err := c.change(func(tx store.Tx) error {
		tasks, err := store.FindTasks(tx, store.ByNodeID(node))
		if err != nil {
			return err
		}
		for _, task := range tasks {
			if task.Status.State < api.TaskStateCompleted {
				task.Status = statusNow(api.TaskStateOrphaned)
				if err := store.UpdateTask(tx, task); err != nil {
					return err
				}
			}
		}
		return store.DeleteNode(tx, node)
	})
	// In a case its id may come back, which in Swarm it cannot. A global service would then run once more.
	for _, name := range shimkit.Keys(c.user.homes) {
		if err == nil && c.user.homes[name] == node {
			err = c.withdraw(name)
		}
	}
	return err
}

// OnSubmit adds a service or a job with one task. That is created here, as the network allocator would leave
// it, because the orchestrator would give it a random id, and ids set the order in which the enforcer works.
func (c *cluster) OnSubmit(task shimkit.TaskSpec) error {
	service, err := c.newService(task.Task)
	if err != nil {
		return err
	}
	if len(c.user.idle) > 0 {
		id := c.user.idle[0]
		c.user.services[task.ID], c.user.idle = id, c.user.idle[1:]
		return c.deploy(id, service.Spec.Task, 1)
	}
	c.user.services[task.ID] = service.ID
	replica := orchestrator.NewTask(nil, service, 1, "")
	replica.ID = task.ID
	replica.Status.State = api.TaskStatePending
	if c.user.habit == runsJobs {
		job := &api.ReplicatedJob{MaxConcurrent: 1, TotalCompletions: 1}
		service.Spec.Mode, service.JobStatus = &api.ServiceSpec_ReplicatedJob{ReplicatedJob: job}, &api.JobStatus{}
		replica.Slot, replica.JobIteration, replica.DesiredState = 0, &api.Version{}, api.TaskStateCompleted
	}
	return c.change(func(tx store.Tx) error {
		if err := store.CreateService(tx, service); err != nil {
			return err
		}
		return store.CreateTask(tx, replica)
	})
}

// OnPinned adds a global service that only one node suits. The orchestrator creates its task.
func (c *cluster) OnPinned(task shimkit.TaskSpec, node string) error {
	service, err := c.newService(task.Task)
	if err != nil {
		return err
	}
	service.Spec.Mode = &api.ServiceSpec_Global{Global: &api.GlobalService{}}
	placement := service.Spec.Task.Placement
	placement.Constraints = append(placement.Constraints, "node.id=="+node)
	if _, err := constraint.Parse(placement.Constraints); err != nil {
		return shimkit.Refused(err)
	}
	c.user.services[task.ID], c.user.homes[task.ID], c.user.unborn[task.ID] = service.ID, node, true
	return c.change(func(tx store.Tx) error { return store.CreateService(tx, service) })
}

func (c *cluster) newService(task shimkit.Task) (*api.Service, error) {
	spec, err := c.kinds.toSpec(task)
	if c.user.containers {
		spec.Runtime = containerOf(task.ID)
	}
	return &api.Service{
		ID:          task.ID,
		SpecVersion: &api.Version{},
		Spec: api.ServiceSpec{
			Annotations: api.Annotations{Name: fmt.Sprintf("%x", task.ID)}, // names ignore case; ids do not
			Task:        spec,
			Mode:        replicas(1),
		},
	}, err
}

func replicas(count uint64) *api.ServiceSpec_Replicated {
	return &api.ServiceSpec_Replicated{Replicated: &api.ReplicatedService{Replicas: count}}
}

// containerOf is labelled as a stack's containers are, and with the task's name, as an update keeps the service.
func containerOf(name string) *api.TaskSpec_Container {
	labels := map[string]string{"com.docker.stack.namespace": "fitlaws", "task": name}
	return &api.TaskSpec_Container{Container: &api.ContainerSpec{Labels: labels}}
}

func nameOf(task *api.Task) string {
	if container := task.Spec.GetContainer(); container != nil {
		return container.Labels["task"]
	}
	return task.ServiceID
}

func (c *cluster) OnFinish(name string) error { return c.end(name, api.TaskStateCompleted) }
func (c *cluster) OnFail(name string) error   { return c.end(name, api.TaskStateFailed) }

// end has the agent report the end of a task that runs. Any other is withdrawn.
func (c *cluster) end(name string, state api.TaskState) error {
	if c.agents.exited[name] {
		return nil
	}
	ran, err := c.exit(name, state)
	switch {
	case err != nil:
		return err
	case !ran:
		return c.withdraw(name)
	case c.user.habit == updatesServices:
		c.user.release(name)
	}
	return nil
}

func (c *cluster) OnCancel(name string) error {
	c.agents.slowToStop[name] = true
	if c.user.habit == updatesServices {
		return c.park(name, 1)
	}
	return c.withdraw(name)
}

func (c *cluster) withdraw(name string) error {
	if c.user.habit == updatesServices {
		return c.park(name, 0)
	}
	id, found := c.user.release(name)
	if !found {
		return nil
	}
	return c.change(func(tx store.Tx) error { return store.DeleteService(tx, id) })
}

// release parts a task from its service, if it still has one.
func (u *user) release(name string) (service string, found bool) {
	service, found = u.services[name]
	delete(u.services, name)
	delete(u.unborn, name)
	if found && u.habit == updatesServices {
		u.idle = append(u.idle, service)
	}
	return service, found
}

// park updates a task's service to a revision that no node suits, and whose task the case does not list.
func (c *cluster) park(name string, count uint64) error {
	id, found := c.user.release(name)
	if !found {
		return nil
	}
	return c.deploy(id, api.TaskSpec{
		Runtime:   containerOf(""),
		Placement: &api.Placement{Constraints: []string{"node.role==none"}},
		Restart:   &api.RestartPolicy{Condition: api.RestartOnNone},
	}, count)
}

// deploy changes one service as `docker stack deploy` does, which sends an update for each of the others too.
func (c *cluster) deploy(id string, spec api.TaskSpec, count uint64) error {
	return c.change(func(tx store.Tx) error {
		services, err := store.FindServices(tx, store.All)
		if err != nil {
			return err
		}
		for _, service := range services {
			service.PreviousSpec, service.PreviousSpecVersion = service.Spec.Copy(), service.SpecVersion
			service.SpecVersion, service.UpdateStatus = service.Meta.Version.Copy(), nil
			if service.ID == id {
				service.Spec.Task, service.Spec.Mode = spec, replicas(count)
			}
			if err := store.UpdateService(tx, service); err != nil {
				return err
			}
		}
		return nil
	})
}
