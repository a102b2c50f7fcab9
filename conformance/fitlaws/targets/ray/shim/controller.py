"""Drives Serve's replicas and its deployment scheduler as its controller does, but with no cluster."""

from __future__ import annotations

import hashlib
import inspect
from typing import Any

from ray import PlacementGroupID
from ray._raylet import IMPLICIT_RESOURCE_PREFIX
from ray.serve._private import deployment_scheduler
from ray.serve._private.cluster_node_info_cache import DefaultClusterNodeInfoCache
from ray.serve._private.common import DeploymentID, ReplicaID
from ray.serve._private.config import DeploymentConfig, ReplicaConfig
from ray.serve._private.default_impl import create_deployment_scheduler
from ray.serve._private.deployment_info import DeploymentInfo
from ray.serve._private.deployment_state import ActorReplicaWrapper, DeploymentReplica
from ray.serve._private.version import DeploymentVersion
from ray.util.placement_group import PlacementGroup

from .stand_ins import CLUSTER_RESOURCES, Actor
from .wire import Json, Nonsense, one_node_each, validation

HAS_LABELS = hasattr(deployment_scheduler, "node_labels_match_selector")

NO_DEADLINE = 2**63 - 1
SETTINGS = DeploymentConfig()
VERSION = DeploymentVersion("1", SETTINGS, {})

# A replica's rank has nothing to do with its resources, but some releases need one to start it.
RANK = {
    name: None
    for name in ("rank", "assign_rank_callback")
    if name in inspect.signature(DeploymentReplica.start).parameters
}


class OfflineInfo(DeploymentInfo):  # type: ignore[misc]
    actor_def = Actor()


class OfflineWrapper(ActorReplicaWrapper):  # type: ignore[misc]
    """The class that holds all of a replica's calls to the core, without those calls."""

    available_resources = CLUSTER_RESOURCES


class Nodes(DefaultClusterNodeInfoCache):  # type: ignore[misc]
    """The controller's view of the cluster.

    Every node is reported idle. Serve takes the lesser of that report and its own sums, so its sums decide.
    """

    def __init__(self) -> None:
        super().__init__(gcs_client=None)
        self.names: dict[str, str] = {}
        self.resources: dict[str, dict[str, float]] = {}
        self.labels: dict[str, dict[str, str]] = {}
        self.draining: dict[str, int] = {}

    def add(self, name: str, resources: dict[str, float], labels: dict[str, str]) -> None:
        node_id = _node_id(name)
        self.names[node_id] = name
        self.resources[node_id] = resources
        self.labels[node_id] = labels

    def drain(self, name: str) -> None:
        self.draining[_node_id(name)] = NO_DEADLINE

    def remove(self, name: str) -> None:
        for table in (self.resources, self.labels, self.draining):
            table.pop(_node_id(name), None)

    def get_alive_node_ids(self) -> set[str]:
        return set(self.resources)

    def get_total_resources_per_node(self) -> dict[str, dict[str, float]]:
        return self.resources

    def get_available_resources_per_node(self) -> dict[str, dict[str, float]]:
        return self.resources

    def get_node_labels(self, node_id: str) -> dict[str, str]:
        return self.labels.get(node_id, {})

    def get_draining_nodes(self) -> dict[str, int]:
        return self.draining


def _node_id(name: str) -> str:
    """Ray insists on 28 bytes in hexadecimal."""
    return hashlib.sha224(name.encode()).hexdigest()


def replica_config(options: Json) -> Any:
    with validation():
        return ReplicaConfig.create("app.main", **options)


def replica_id(name: str) -> Any:
    """Each task is the only replica of a deployment of its name."""
    return ReplicaID("replica", DeploymentID(name))


def start_replica(name: str, config: Any) -> tuple[Any, Any]:
    """A replica, and its request to the scheduler."""
    replica = DeploymentReplica(replica_id(name), VERSION)
    replica._actor = OfflineWrapper(replica_id(name), VERSION)
    return replica, replica.start(OfflineInfo(SETTINGS, config, 0, "job"), **RANK)


def _create_placement_group(request: Any) -> Any:
    return PlacementGroup(PlacementGroupID.from_random(), bundle_cache=request.bundles)


class Controller:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.scheduler = create_deployment_scheduler(nodes, "head", _create_placement_group)

    def deploy(self, name: str, config: Any) -> None:
        policy = deployment_scheduler.SpreadDeploymentSchedulingPolicy()
        self.scheduler.on_deployment_created(DeploymentID(name), policy)
        self.scheduler.on_deployment_deployed(DeploymentID(name), config)

    def charge(self, name: str) -> dict[str, float]:
        """What the scheduler takes off a node for a replica, but for its mark of `max_replicas_per_node`."""
        required = self.scheduler._deployments[DeploymentID(name)].required_resources
        return {kind: it for kind, it in required.items() if not kind.startswith(IMPLICIT_RESOURCE_PREFIX)}

    def schedule(self, requests: list[Any]) -> None:
        """One scheduling round. A replica runs where Serve aimed it, or else is withdrawn for now."""
        self.scheduler.schedule({request.replica_id.deployment_id: [request] for request in requests}, {})
        for request in requests:
            replica = request.replica_id
            launch = self.scheduler._launching_replicas[replica.deployment_id].get(replica)
            if launch and launch.target_node_id:
                self.scheduler.on_replica_running(replica, launch.target_node_id)
            else:
                self.scheduler.on_replica_stopping(replica)

    def recover(self, name: str, node: str) -> None:
        self.scheduler.on_replica_recovering(replica_id(name))
        self.scheduler.on_replica_running(replica_id(name), _node_id(node))

    def stop(self, name: str) -> None:
        self.scheduler.on_replica_stopping(replica_id(name))

    def running(self) -> dict[str, str]:
        """Each running replica's node, by the scheduler's own record."""
        by_node = self.scheduler._get_node_to_running_replicas()
        if any(replicas and node_id not in self.nodes.names for node_id, replicas in by_node.items()):
            raise Nonsense("a replica runs on a node that never was")
        return one_node_each(
            (replica.deployment_id.name, self.nodes.names[node_id])
            for node_id, replicas in by_node.items()
            for replica in replicas
        )
