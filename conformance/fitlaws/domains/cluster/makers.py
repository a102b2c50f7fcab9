"""The values that a search makes most. Compiled, this is quicker than their own `__init__`."""

from typing import Final

from fitlaws.core.wire import Data
from fitlaws_models import Node, Task
from fitlaws_models.cluster import Part, Phase
from fitlaws_models.events import FinishEvent, NodeEvent, Placement, SubmitEvent
from fitlaws_models.resources import Reservation, Resources

_new: Final = object.__new__


def task(name: str, reservation: Reservation) -> Task:
    it = _new(Task)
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
    it = _new(Node)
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
    it = _new(Part)
    object.__setattr__(it, "phase", phase)
    object.__setattr__(it, "reservation", reservation)
    return it


def submit_event(task: Task) -> SubmitEvent:
    it = _new(SubmitEvent)
    object.__setattr__(it, "task", task)
    return it


def node_event(node: Node) -> NodeEvent:
    it = _new(NodeEvent)
    object.__setattr__(it, "node", node)
    return it


def finish_event(name: str) -> FinishEvent:
    it = _new(FinishEvent)
    object.__setattr__(it, "task", name)
    return it


def placement(node: str, assignment: Resources) -> Placement:
    it = _new(Placement)
    it.node, it.assignment = node, assignment
    return it
