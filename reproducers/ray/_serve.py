"""Serve's own scheduler, on a cluster of one node with 1 CPU. Only Ray's core is a mock."""

import logging
from unittest.mock import Mock

import _offline  # noqa: F401
from ray import serve
from ray.serve._private.common import DeploymentID, ReplicaID
from ray.serve._private.default_impl import create_deployment_scheduler
from ray.serve._private.deployment_scheduler import ReplicaSchedulingRequest, SpreadDeploymentSchedulingPolicy

logging.getLogger("ray.serve").setLevel(logging.ERROR)

NODE = "ab" * 28


def declare(**options):
    """What Serve keeps of a deployment that a user declares with these options."""

    @serve.deployment(**options)
    def app():
        pass

    return app._replica_config


def new_scheduler(**more):
    nodes = Mock()
    nodes.get_active_node_ids.return_value = {NODE}
    nodes.get_total_resources_per_node.return_value = {NODE: {"CPU": 1.0, **more}}
    nodes.get_available_resources_per_node.return_value = {NODE: {"CPU": 1.0, **more}}
    nodes.get_node_labels.return_value = {}
    return create_deployment_scheduler(nodes, NODE, Mock())


def schedule(scheduler, name, config):
    """Ask for one replica. Returns the node that Serve aimed it at, if any."""
    deployment = DeploymentID(name)
    scheduler.on_deployment_created(deployment, SpreadDeploymentSchedulingPolicy())
    scheduler.on_deployment_deployed(deployment, config)
    actor_class = Mock()
    request = ReplicaSchedulingRequest(
        replica_id=ReplicaID("1", deployment),
        actor_def=actor_class,
        actor_resources=config.resource_dict,
        actor_options={"name": name, **config.ray_actor_options},
        actor_init_args=(),
        on_scheduled=Mock(),
        max_replicas_per_node=config.max_replicas_per_node,
    )
    scheduler.schedule({deployment: [request]}, {})
    return getattr(actor_class.options.call_args.kwargs["scheduling_strategy"], "node_id", None)
