"""Serve in Ray 1.12 and 1.13, which validates options and explains delays, but places nothing itself."""

from __future__ import annotations

from typing import Any

import ray
from ray.serve.common import DeploymentInfo
from ray.serve.config import DeploymentConfig, ReplicaConfig
from ray.serve.deployment_state import ActorReplicaWrapper, DeploymentReplica
from ray.serve.version import DeploymentVersion

from . import options
from .stand_ins import CLUSTER_RESOURCES, Actor
from .steps import run_steps
from .wire import Json, read_dialect, validation


class OfflineInfo(DeploymentInfo):  # type: ignore[misc]
    actor_def = Actor()


class OfflineWrapper(ActorReplicaWrapper):  # type: ignore[misc]
    """The class that holds all of a replica's calls to the core, without those calls."""

    available_resources = CLUSTER_RESOURCES

    def create_placement_group(self, name: str, resources: Json) -> None:
        return None


class Deployment:
    """One spec on its way through Serve."""

    def __init__(self, spec: Json) -> None:
        self.spec = spec

    def parse(self) -> Any:
        with validation():
            self.config = ReplicaConfig("app.main", ray_actor_options=options.actor_options(self.spec))
        return self._view()

    def normalise(self) -> Any:
        self.validate()  # Which also fills in the defaults.
        return self._view()

    def validate(self) -> None:
        with validation():
            self.config._validate()

    def demand(self) -> list[Json]:
        return [options.demand(self.config.resource_dict)]

    def explain(self) -> Any:
        """Start a replica, and ask what the controller asks when it is slow to be placed."""
        version = DeploymentVersion("1")
        replica = DeploymentReplica("controller", False, "app#a", "app", version, "namespace")
        replica._actor = OfflineWrapper("app#a", False, "controller", "app#a", "app", "namespace")
        replica.start(OfflineInfo(DeploymentConfig(), self.config, 0, None), version)
        return replica.resource_requirements()

    def _view(self) -> Any:
        return options.plain(
            {"options": self.config.ray_actor_options, "resources": self.config.resource_dict}
        )


class Serve:
    name = "ray"
    version = ray.__version__
    operations = ("spec",)
    dialect = read_dialect("ray", "dialect-1.json")

    def spec(self, steps: list[str], spec: Json | None = None, **unknown: Any) -> list[Json]:
        return run_steps(Deployment(spec or {}), steps)


ADAPTER = Serve()
