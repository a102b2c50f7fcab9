"""Plays a history on Serve's pack scheduler."""

from __future__ import annotations

from typing import Any

from ray.serve._private.config import ReplicaConfig

from .controller import Controller, Nodes, replica_config, start_replica
from .wire import AdapterError, Json, bundle

# A selector has one condition for each label. So that a task can set several, nodes carry each label
# under this many names.
ALIASES = 8


class Cluster:
    def __init__(self) -> None:
        self.nodes = Nodes()
        self.controller = Controller(self.nodes)
        self.configs: dict[str, Any] = {}
        self.requests: dict[str, Any] = {}

    def play(self, event: Json) -> Json:
        kind = event["event"]
        if kind == "node":
            self._add_node(event["node"])
        elif kind == "remove":
            self._remove_node(event["node"])
        elif kind == "submit":
            self._submit(event["task"])
        elif kind == "finish":
            self._finish(event["task"])
        elif kind == "restart":
            self._restart()
        else:
            raise AdapterError(f"Serve has no event {kind!r}")
        if waiting := self._waiting():
            self.controller.schedule([self.requests[name] for name in waiting])
        running = {name: {"node": node_id} for name, node_id in self.controller.running().items()}
        return {"running": running, "pending": self._waiting()}

    def _waiting(self) -> list[str]:
        running = self.controller.running()
        return [name for name in self.requests if name not in running]

    def _add_node(self, node: Json) -> None:
        labels = node.get("labels", {})
        copies = {_alias(label, copy): value for label, value in labels.items() for copy in range(ALIASES)}
        self.nodes.add(node["id"], bundle(node["resources"]), copies)
        if node.get("availability") == "pause":
            self.nodes.drain(node["id"])

    def _remove_node(self, node_id: str) -> None:
        """Its replicas die with it, and wait to be placed again."""
        self.nodes.remove(node_id)
        for name, place in self.controller.running().items():
            if place == node_id:
                self.controller.stop(name)

    def _submit(self, task: Json) -> None:
        name = task["id"]
        self.configs[name] = config = replica_config(_deployment_options(task))
        self.controller.deploy(name, config)
        _, self.requests[name] = start_replica(name, config)

    def _finish(self, name: str) -> None:
        """The deployment stays, scaled down to no replicas."""
        self.controller.stop(name)
        self.requests.pop(name, None)

    def _restart(self) -> None:
        """A new controller reads the stored deployments, and each live replica tells it where it runs."""
        running = self.controller.running()
        self.controller = Controller(self.nodes)
        for name, config in list(self.configs.items()):
            self.configs[name] = ReplicaConfig.from_proto_bytes(config.to_proto_bytes())
            self.controller.deploy(name, self.configs[name])
        for name in self.requests:
            _, self.requests[name] = start_replica(name, self.configs[name])
        for name, node_id in running.items():
            self.controller.recover(name, node_id)


def _alias(label: str, copy: int) -> str:
    return f"{label}.copy{copy}" if copy else label


def _selector(constraints: list[Json]) -> dict[str, str]:
    selector: dict[str, str] = {}
    for constraint in constraints:
        names = [_alias(constraint["label"], copy) for copy in range(ALIASES)]
        unused = [name for name in names if name not in selector]
        if not unused:
            raise AdapterError(f"a task may have at most {ALIASES} constraints on one label")
        selector[unused[0]] = ("!" if constraint["op"] == "!=" else "") + constraint["value"]
    return selector


def _deployment_options(task: Json) -> Json:
    """A task of several parts is a placement group that must stay on one node."""
    selector = _selector(task.get("constraints", []))
    # Ray refuses a bundle that asks for nothing.
    parts = [part["reservation"] for part in task.get("parts", []) if any(part["reservation"].values())]
    resources = bundle(task.get("reservation", {}))
    actor: Json = {"num_cpus": resources.pop("CPU", 0), "resources": resources}
    if "GPU" in resources:
        actor["num_gpus"] = resources.pop("GPU")
    options: Json = {"ray_actor_options": actor}
    if parts:
        options["placement_group_bundles"] = [bundle(part) for part in parts]
        options["placement_group_strategy"] = "STRICT_PACK"
    if selector and parts:
        options["placement_group_bundle_label_selector"] = [selector]
    elif selector:
        actor["label_selector"] = selector
    return options
