"""What can happen to a cluster, and what is seen of it afterwards."""

from collections.abc import Mapping
from typing import ClassVar

from attrs import frozen

from fitlaws_models.cluster import Node, Task
from fitlaws_models.resources import Reservation, Resources


@frozen
class Event:
    tag: ClassVar[str]
    """Its name in the protocol."""


@frozen
class NodeEvent(Event):
    """Adds a node, or replaces the description of one that is there."""

    tag = "node"
    node: Node


@frozen
class RemoveEvent(Event):
    tag = "remove"
    node: str


@frozen
class SubmitEvent(Event):
    tag = "submit"
    task: Task


@frozen
class FinishEvent(Event):
    tag = "finish"
    task: str


@frozen
class ResizeEvent(Event):
    tag = "resize"
    task: str
    reservation: Reservation


@frozen
class RestartEvent(Event):
    """The system loses its memory, and rebuilds it from what it stores."""

    tag = "restart"


@frozen
class Placement:
    node: str
    assignment: Resources | None = None
    """None if the system keeps no record of what a task holds."""


@frozen
class Observation:
    running: Mapping[str, Placement]
    pending: list[str]
    rejected: tuple[str, ...] = ()
    """Tasks that the system has turned down as too large."""
    clamped: Mapping[str, Reservation] | None = None
    """Tasks that it has made smaller, each with what it reserves now."""
