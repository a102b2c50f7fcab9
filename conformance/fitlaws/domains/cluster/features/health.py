"""Unhealthy devices: no task may be given one, and a task that holds one may keep it or lose it."""

from collections.abc import Iterator
from typing import ClassVar, Final

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import ids_in, left_over, show_resources
from fitlaws.domains.cluster.choices import NAMED, NODE_UPDATE
from fitlaws.domains.cluster.history.laws import start_law
from fitlaws.domains.cluster.nodes import NodeExtra
from fitlaws.domains.cluster.options import Kind
from fitlaws.domains.cluster.state import State
from fitlaws.errors import Invalid
from fitlaws_models import Node, Task
from fitlaws_models.resources import Resources

HEALTH: Final = Choice("health", bool, False, reference=True)

trait("unhealthy", "an unhealthy device")
hooks.requires("unhealthy", HEALTH, "device health")
hooks.traits(lambda found: ["unhealthy" for node in found.nodes if node.unhealthy])
hooks.node_notes(lambda node: [f"unhealthy {show_resources(node.unhealthy)}"] if node.unhealthy else [])
hooks.node_amounts.append("unhealthy")


@hooks.validates_node
def _among_the_devices(node: Node) -> Node:
    marked: Resources = node.unhealthy  # A shrink may have put a number in the place of ids.
    for kind, ids in marked.items():
        if not (isinstance(ids, (list, tuple)) and set(ids) <= set(ids_in(node.resources, kind))):
            raise Invalid(f"unhealthy.{kind}", "must be among the node's devices")
    if all(node.unhealthy.values()):
        return node
    return evolve(node, unhealthy={kind: ids for kind, ids in node.unhealthy.items() if ids})


@hooks.offered
def _healthy(node: Node, resources: Resources) -> Resources:
    return left_over(resources, [node.unhealthy]) if node.unhealthy else resources


def _unhealthy_in(holding: Resources, node: Node) -> Iterator[str]:
    return (
        f"{kind} {it}" for kind, ids in node.unhealthy.items() for it in ids_in(holding, kind) if it in ids
    )


@hooks.justifies_eviction
def _holds_one(now: State, task: Task) -> object:
    place = now.before[task.id]
    node = now.nodes.get(place.node)
    return node and now.dialect[NODE_UPDATE] != "keep" and any(_unhealthy_in(place.assignment or {}, node))


class _Health(NodeExtra):
    trait: ClassVar[str] = "unhealthy"
    odds: ClassVar[float] = 0.3

    @staticmethod
    def allowed(dialect: Dialect, named: bool) -> object:
        return dialect[HEALTH] and named

    def begin(self) -> None:
        self._ids: dict[Kind, list[str]] = {}
        self.change()

    def change(self) -> None:
        for kind, have in self.plan.have.items():
            if isinstance(have, list):
                self._ids[kind] = [each for each in have if self.source.chance(0.35)]

    def _listed(self, kind: Kind) -> list[str]:
        have = self.plan.have.get(kind)
        return [each for each in self._ids.get(kind, ()) if isinstance(have, list) and each in have]

    def withheld(self, kind: Kind) -> int:
        return len(self._listed(kind))

    def fields(self) -> Data:
        return {"unhealthy": {kind.name: ids for kind in self.plan.have if (ids := self._listed(kind))}}


hooks.node_extras(_Health)


@start_law(
    "healthy-devices",
    "Of gpu=[A,B] with A unhealthy, a task gets B.",
    only_if(lambda dialect: dialect[HEALTH] and dialect[NAMED], "the dialect has no device health"),
    field="unhealthy",
)
def _healthy_devices(now: State, task: Task, node: Node) -> LawResult:
    """No task is given an unhealthy device."""
    for device in _unhealthy_in(now.running[task.id].assignment or {}, node):
        return Violation(
            "unhealthy-device", f"{task.id} was given {device}, which is unhealthy", "a healthy device"
        )
    return None if node.unhealthy else UNTESTED
