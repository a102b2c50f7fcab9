"""What can happen to a cluster, and what is seen of it afterwards."""

from collections.abc import Mapping
from typing import ClassVar

from attrs import frozen

from fitlaws_models.cluster import Gang, Node, Queue, Task
from fitlaws_models.resources import Reservation, Resources


@frozen
class Event:
    tag: ClassVar[str]
    """Its name in the protocol."""

    @property
    def submitted(self) -> tuple[Task, ...]:
        """The tasks that it brings."""
        return ()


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

    @property
    def submitted(self) -> tuple[Task, ...]:
        return (self.task,)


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
class QuotasEvent(Event):
    """Gives the whole tree of queues, parents first. A later one changes only their amounts."""

    tag = "quotas"
    queues: tuple[Queue, ...]


@frozen
class GangEvent(Event):
    tag = "gang"
    gang: Gang

    @property
    def submitted(self) -> tuple[Task, ...]:
        return self.gang.tasks


@frozen
class TimeoutEvent(Event):
    """So much time passes that the system stops holding room for gangs that could not start."""

    tag = "timeout"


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
    preempted: tuple[str, ...] = ()
    """Tasks that it evicted for others since the last observation, each as often as it was."""
