"""The scheduler behind fitlaws's interface for Python adapters."""

from random import Random
from typing import Any

from .enforcer import Enforcer
from .faults import FAULTS, HELD_OUT
from .ledger import Mix
from .model import Json, Node, Resources, Task
from .rules import Rules
from .scheduler import Scheduler

DIALECT: Json = {
    "named": True,
    "fractions": 3,
    "labels": True,
    "availability": ["pause", "drain"],
    "states": ["pending", "starting", "failed"],
    "parts": ["main", "init", "sidecar", "overhead"],
    "reserved": True,
    "max_tasks": True,
    "health": True,
    "restart": True,
    "node_update": "evict",
    "requeue": True,
    "resize": "checked",
}


class Adapter:
    """With `shuffle`, ties among nodes, devices and victims fall differently on each run."""

    name = "tiny"
    dialect = DIALECT

    def __init__(self, *faults: str, shuffle: bool = False) -> None:
        if unknown := set(faults).difference(FAULTS, HELD_OUT):
            raise ValueError(f"unknown faults: {', '.join(sorted(unknown))}")
        self._rules = Rules(frozenset(faults))
        self._mix: Mix = Random().shuffle if shuffle else lambda options: None

    def has_resource(self, want: Resources, available: Resources) -> bool:
        return self._rules.has_resource(want, available)

    def enforce(self, node: Json, tasks: list[Json]) -> list[str]:
        victims = Enforcer(self._rules, self._mix).victims(Node(**node), [Task(**task) for task in tasks])
        return [task.id for task in victims]

    def history(self, events: list[Json]) -> list[Json]:
        scheduler = Scheduler(self._rules, self._mix)
        return [self._play(scheduler, event) for event in events]

    def _play(self, scheduler: Scheduler, event: Json) -> Json:
        match event["event"]:
            case "node":
                scheduler.set_node(Node(**event["node"]))
            case "remove":
                scheduler.remove_node(event["node"])
            case "submit":
                scheduler.submit(self._task(**event["task"]))
            case "finish":
                scheduler.finish(event["task"])
            case "resize":
                scheduler.resize(event["task"], event["reservation"])
            case "restart":
                scheduler.restart()
        running = (task for task in scheduler.tasks.values() if task.state == "running")
        return {
            "running": {task.id: {"node": task.node, "assignment": task.assignment} for task in running},
            "pending": [task.id for task in scheduler.queue],
        }

    def _task(self, parts: list[Json] | None = None, **fields: Any) -> Task:
        if parts:
            fields["reservation"] = self._rules.demand(parts)
        return Task(**fields)
