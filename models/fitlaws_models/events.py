"""What can happen to a cluster, and what is seen of it afterwards."""

from collections.abc import Mapping
from typing import ClassVar, Literal, TypeAlias

from attrs import define, frozen

from fitlaws_models.cluster import Gang, Node, Queue, Task
from fitlaws_models.resources import Reservation, Resources

CallTrouble: TypeAlias = Literal["failed-call", "lost-reply", "slow-call", "crash"]
NewsTrouble: TypeAlias = Literal["late-news", "reordered-news", "repeated-news", "lost-news"]
Trouble: TypeAlias = Literal[CallTrouble, NewsTrouble]


@frozen
class Event:
    tag: ClassVar[str]
    """Its name in the protocol."""

    @property
    def submitted(self) -> tuple[Task, ...]:
        """The tasks that it brings."""
        return ()

    @property
    def singles(self) -> "tuple[Event, ...]":
        """The events of a burst, or this one alone."""
        return (self,)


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
class BurstEvent(Event):
    """Events that follow each other before the system can settle."""

    tag = "burst"
    events: tuple[Event, ...]

    @property
    def submitted(self) -> tuple[Task, ...]:
        return tuple(task for event in self.events for task in event.submitted)

    @property
    def singles(self) -> tuple[Event, ...]:
        return self.events


@frozen
class CancelEvent(Event):
    """A waiting task is withdrawn. A running one is told to stop, and holds its resources until it ends."""

    tag = "cancel"
    task: str


@frozen
class FailEvent(FinishEvent):
    """The task ends in failure, and is not tried again."""

    tag = "fail"


@frozen
class MisreportEvent(Event):
    """If the task runs, a worker that does not run it reports that it has ended."""

    tag = "misreport"
    task: str


@frozen
class DisturbEvent(Event):
    """Spoils the next call that starts a task, or all news until the next `RecoverEvent`."""

    tag = "disturb"
    how: Trouble


@frozen
class RecoverEvent(Event):
    """Slow calls complete, news arrives or is listed again, and no further call is spoilt."""

    tag = "recover"


@frozen
class PinnedEvent(SubmitEvent):
    """A task that may run only on this node, which need not be there yet."""

    tag = "pinned"
    node: str


@frozen
class BoundEvent(SubmitEvent):
    """A task that something else has started on this node, whether or not it fits or the node is known."""

    tag = "bound"
    node: str


@define
class Placement:
    node: str
    assignment: Resources | None = None
    """None if the system keeps no record of what a task holds."""


@define
class Observation:
    running: dict[str, Placement]
    pending: list[str]
    rejected: tuple[str, ...] = ()
    """Tasks that the system has turned down as too large."""
    clamped: Mapping[str, Reservation] | None = None
    """Tasks that it has made smaller, each with what it reserves now."""
    preempted: tuple[str, ...] = ()
    """Tasks that it evicted for others since the last observation, each as often as it was."""
