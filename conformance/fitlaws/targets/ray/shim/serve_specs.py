"""The spec steps and the matching routes of Serve in Ray 2."""

from __future__ import annotations

import base64
from typing import Any

from ray.serve._private.config import ReplicaConfig

from . import autoscaler_v2, options
from .controller import Controller, Nodes, replica_config, start_replica
from .wire import Json, Nonsense, validation

FIELDS = (
    "ray_actor_options",
    "placement_group_bundles",
    "placement_group_strategy",
    "placement_group_bundle_label_selector",
    "max_replicas_per_node",
)


class Deployment:
    """One spec on its way through Serve."""

    def __init__(self, spec: Json, stored: str) -> None:
        self.spec = spec
        self.stored = stored

    def parse(self) -> Any:
        self.config = replica_config(options.deployment_options(self.spec))
        return self._view()

    def normalise(self) -> Any:
        """Serve fills in defaults again when it lays a config file's options over those in the code."""
        with validation():
            self.config.update(**self._fields())
        return self._view()

    def validate(self) -> None:
        with validation():
            self.config._validate()

    def dump(self) -> str:
        self.stored = base64.b64encode(self.config.to_proto_bytes()).decode()
        return self.stored

    def load(self) -> Any:
        with validation():
            self.config = ReplicaConfig.from_proto_bytes(base64.b64decode(self.stored))
        return self._view()

    def demand(self) -> list[Json]:
        """What the scheduler charges a replica's node, and the further bundles of the replica's request."""
        controller = Controller(Nodes())
        controller.deploy("app", self.config)
        _, request = start_replica("app", self.config)
        bundles = request.placement_group_bundles
        if not bundles:
            return [options.demand(controller.charge("app"), request.actor_options.get("label_selector"))]
        selectors = getattr(request, "placement_group_bundle_label_selector", None) or [None] * len(bundles)
        if len(selectors) < len(bundles):
            raise Nonsense(f"Serve keeps {len(selectors)} label selectors for {len(bundles)} bundles")
        # Several STRICT_PACK bundles are charged as one sum, which is no one group's. Histories judge that.
        if len(bundles) == 1 or request.placement_group_strategy != "STRICT_PACK":
            bundles = [controller.charge("app"), *bundles[1:]]
        return [options.demand(bundle, selectors[index]) for index, bundle in enumerate(bundles)]

    def explain(self) -> Any:
        """Schedule a replica beside one empty node, and ask what the controller asks when it is slow."""
        replica, _ = _place(self.config, {}, {})
        explanation = list(replica.resource_requirements())
        if hasattr(replica, "scheduling_constraints"):
            explanation.append(replica.scheduling_constraints())
        return explanation

    def _fields(self) -> Json:
        return {name: getattr(self.config, name) for name in FIELDS if hasattr(self.config, name)}

    def _view(self) -> Any:
        return options.plain({**self._fields(), "resource_dict": self.config.resource_dict})


def match(spec: Json, offer: Json) -> dict[str, bool]:
    """Serve and the autoscaler must agree, or a replica waits for a node that is never started."""
    config = replica_config(options.deployment_options(spec))
    resources, labels = options.offered_node(offer)
    _, placed = _place(config, resources, labels)
    conditions = [
        (label, *options.read_expression(expression))
        for label, expression in _selector(config).items()
        if expression is not None
    ]
    request = autoscaler_v2.make_request(config.resource_dict, conditions)
    return {"serve": placed, "autoscaler_v2": autoscaler_v2.is_feasible(request, resources, labels)}


def _selector(config: Any) -> Json:
    return config.ray_actor_options.get("label_selector") or {}


def _place(config: Any, resources: dict[str, float], labels: dict[str, str]) -> tuple[Any, bool]:
    nodes = Nodes()
    nodes.add("node", resources, labels)
    controller = Controller(nodes)
    controller.deploy("app", config)
    replica, request = start_replica("app", config)
    controller.schedule([request])
    return replica, "app" in controller.running()
