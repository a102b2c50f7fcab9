"""The values that a search makes most. Compiled, this is quicker than their own `__init__`."""

from collections.abc import Iterator
from itertools import repeat, starmap
from typing import Final, TypeVar

from fitlaws.core.wire import Data
from fitlaws_models import Node, Task
from fitlaws_models.cluster import Part, Phase
from fitlaws_models.events import FinishEvent, NodeEvent, Placement, SubmitEvent
from fitlaws_models.resources import Reservation, Resources

T = TypeVar("T")


def _blanks(kind: type[T]) -> Iterator[T]:
    return starmap(object.__new__, repeat((kind,)))


def _take(blanks: Iterator[T]) -> T:
    for it in blanks:  # mypyc looks `next` up by name.
        return it
    raise AssertionError


_TASKS: Final = _blanks(Task)
_NODES: Final = _blanks(Node)
_PARTS: Final = _blanks(Part)
_SUBMITS: Final = _blanks(SubmitEvent)
_UPDATES: Final = _blanks(NodeEvent)
_FINISHES: Final = _blanks(FinishEvent)
_PLACEMENTS: Final = _blanks(Placement)


def task(name: str, reservation: Reservation) -> Task:
    it = _take(_TASKS)
    object.__setattr__(it, "id", name)
    object.__setattr__(it, "reservation", reservation)
    object.__setattr__(it, "state", "pending")
    object.__setattr__(it, "assignment", {})
    object.__setattr__(it, "constraints", ())
    object.__setattr__(it, "parts", ())
    object.__setattr__(it, "node", None)
    object.__setattr__(it, "queue", None)
    object.__setattr__(it, "priority", 0)
    object.__setattr__(it, "device_memory", {})
    return it


def node(name: str, resources: Resources) -> Node:
    it = _take(_NODES)
    object.__setattr__(it, "id", name)
    object.__setattr__(it, "resources", resources)
    object.__setattr__(it, "labels", {})
    object.__setattr__(it, "availability", "active")
    object.__setattr__(it, "reserved", {})
    object.__setattr__(it, "max_tasks", None)
    object.__setattr__(it, "unhealthy", {})
    object.__setattr__(it, "device_memory", {})
    return it


def fill(new: Task | Node, fields: Data) -> None:
    """For a value that nothing else has seen yet."""
    for name, value in fields.items():
        object.__setattr__(new, name, value)


def part(phase: Phase, reservation: Reservation) -> Part:
    it = _take(_PARTS)
    object.__setattr__(it, "phase", phase)
    object.__setattr__(it, "reservation", reservation)
    return it


def submit_event(task: Task) -> SubmitEvent:
    it = _take(_SUBMITS)
    object.__setattr__(it, "task", task)
    return it


def node_event(node: Node) -> NodeEvent:
    it = _take(_UPDATES)
    object.__setattr__(it, "node", node)
    return it


def finish_event(name: str) -> FinishEvent:
    it = _take(_FINISHES)
    object.__setattr__(it, "task", name)
    return it


def placement(node: str, assignment: Resources) -> Placement:
    it = _take(_PLACEMENTS)
    it.node, it.assignment = node, assignment
    return it
