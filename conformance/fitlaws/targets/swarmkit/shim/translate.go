package main

import (
	"strings"

	"fitlaws/shimkit"

	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/api/genericresource"
	"github.com/moby/swarmkit/v2/manager/constraint"
)

// builtins are the kinds that go to NanoCPUs and MemoryBytes in one case. Amounts pass unscaled.
type builtins map[string]bool

// findBuiltins takes cpu and memory, unless the case gives them ids, which only a generic resource can have.
func findBuiltins(all []shimkit.Resources) builtins {
	found := builtins{"cpu": true, "memory": true}
	for _, resources := range all {
		for kind, amount := range resources {
			if amount.Named {
				delete(found, kind)
			}
		}
	}
	return found
}

func toGeneric(resources shimkit.Resources) []*api.GenericResource {
	var generic []*api.GenericResource
	for _, kind := range shimkit.Keys(resources) {
		if amount := resources[kind]; amount.Named {
			generic = append(generic, genericresource.NewSet(kind, amount.IDs...)...)
		} else {
			generic = append(generic, genericresource.NewDiscrete(kind, amount.Number.Int64()))
		}
	}
	return generic
}

func fromGeneric(generic []*api.GenericResource) shimkit.Resources {
	resources := shimkit.Resources{}
	for _, resource := range generic {
		if resource.GetNamedResourceSpec() == nil && resource.GetDiscreteResourceSpec() == nil {
			panic(shimkit.Nonsensef("SwarmKit gave a resource that is neither a number nor an id: %v", generic))
		}
		kind := genericresource.Kind(resource)
		amount, seen := resources[kind]
		named := resource.GetNamedResourceSpec()
		if seen && (named == nil || !amount.Named) {
			panic(shimkit.Nonsensef("SwarmKit gave a number of %s beside more of that kind: %v", kind, generic))
		}
		if named != nil {
			resources[kind] = shimkit.Named(append(amount.IDs, named.Value)...)
		} else {
			resources[kind] = shimkit.Discrete(shimkit.Int(resource.GetDiscreteResourceSpec().Value))
		}
	}
	return resources
}

func (b builtins) toResources(resources shimkit.Resources) *api.Resources {
	result := &api.Resources{}
	generic := shimkit.Resources{}
	for kind, amount := range resources {
		switch {
		case !b[kind]:
			generic[kind] = amount
		case kind == "cpu":
			result.NanoCPUs = amount.Number.Int64()
		default:
			result.MemoryBytes = amount.Number.Int64()
		}
	}
	result.Generic = toGeneric(generic)
	return result
}

// toAssigned is an assignment as the scheduler stores it: generic kinds only, and no entry for none of one.
func (b builtins) toAssigned(assignment shimkit.Resources) []*api.GenericResource {
	var assigned []*api.GenericResource
	for _, resource := range b.toResources(assignment).Generic {
		if discrete := resource.GetDiscreteResourceSpec(); discrete == nil || discrete.Value != 0 {
			assigned = append(assigned, resource)
		}
	}
	return assigned
}

// heldBy reads a task's assignment. For CPU and memory, its reservation is the only record.
func heldBy(task *api.Task) shimkit.Resources {
	held := fromGeneric(task.AssignedGenericResources)
	if task.Spec.Resources == nil || task.Spec.Resources.Reservations == nil {
		panic(shimkit.Nonsensef("%s has lost its reservation", task.ID))
	}
	reserved := task.Spec.Resources.Reservations
	for kind, amount := range map[string]int64{"cpu": reserved.NanoCPUs, "memory": reserved.MemoryBytes} {
		if amount != 0 {
			held[kind] = shimkit.Discrete(shimkit.Int(amount))
		}
	}
	return held
}

var availabilities = map[string]api.NodeSpec_Availability{
	"":       api.NodeAvailabilityActive,
	"active": api.NodeAvailabilityActive,
	"pause":  api.NodeAvailabilityPause,
	"drain":  api.NodeAvailabilityDrain,
}

func (b builtins) toNode(node shimkit.Node) *api.Node {
	availability, known := availabilities[node.Availability]
	if !known {
		panic(shimkit.AdapterErrorf("unknown availability %q", node.Availability))
	}
	result := &api.Node{
		ID:     node.ID,
		Spec:   api.NodeSpec{Availability: availability, Annotations: api.Annotations{Labels: map[string]string{}}},
		Status: api.NodeStatus{State: api.NodeStatus_READY},
		Description: &api.NodeDescription{
			Resources: b.toResources(node.Resources),
			Platform:  &api.Platform{},
			Engine:    &api.EngineDescription{Labels: map[string]string{}},
		},
	}
	for label, value := range node.Labels {
		setLabel(result, toKey(label), value)
	}
	return result
}

// toKey is the key by which a constraint refers to a label.
func toKey(label string) string {
	switch label {
	case "node.hostname", "node.role", "node.platform.os", "node.platform.arch":
		return label
	}
	if name, found := strings.CutPrefix(label, constraint.EngineLabelPrefix); found && name != "" {
		return label
	}
	return constraint.NodeLabelPrefix + label
}

func setLabel(node *api.Node, key, value string) {
	switch key {
	case "node.hostname":
		node.Description.Hostname = value
	case "node.platform.os":
		node.Description.Platform.OS = value
	case "node.platform.arch":
		node.Description.Platform.Architecture = value
	case "node.role":
		role, known := api.NodeRole_value[strings.ToUpper(value)]
		if !known {
			panic(shimkit.AdapterErrorf("node.role is worker or manager, not %q", value))
		}
		node.Role = api.NodeRole(role)
	default:
		if name, found := strings.CutPrefix(key, constraint.EngineLabelPrefix); found {
			node.Description.Engine.Labels[name] = value
		} else {
			node.Spec.Annotations.Labels[strings.TrimPrefix(key, constraint.NodeLabelPrefix)] = value
		}
	}
}

// toSpec refuses the constraints that the control API would, by the same call.
func (b builtins) toSpec(task shimkit.Task) (api.TaskSpec, error) {
	reservation := shimkit.Resources{}
	for kind, count := range task.Reservation {
		reservation[kind] = shimkit.Discrete(count)
	}
	placement := &api.Placement{}
	for _, c := range task.Constraints {
		placement.Constraints = append(placement.Constraints, toKey(c.Label)+c.Op+c.Value)
	}
	_, err := constraint.Parse(placement.Constraints)
	return api.TaskSpec{
		Resources: &api.ResourceRequirements{Reservations: b.toResources(reservation)},
		Placement: placement,
		// With no replacement, an evicted task drops out, and so cannot be back before it is missed.
		Restart: &api.RestartPolicy{Condition: api.RestartOnNone},
	}, shimkit.Refused(err)
}
