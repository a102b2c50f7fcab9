"""The three kinds of case about nodes and tasks."""

from attrs import define, frozen

from fitlaws.core import codec
from fitlaws.core.operation import Case
from fitlaws.core.wire import Data, plain_amounts
from fitlaws.domains.cluster import writers
from fitlaws_models import Node, Task
from fitlaws_models.cluster import State
from fitlaws_models.events import Event
from fitlaws_models.resources import Resources

HOLDING = ("running", "starting")
"""The states in which a task holds its assignment."""


class ClusterCase(Case):
    @property
    def data(self) -> Data:
        return {"op": self.op, **self.arguments()}


@define(slots=False)
class HasResource(ClusterCase):
    """The laws ask six of these for each case, so it is not frozen, and its `data` is spelt out."""

    op = "has_resource"
    want: Resources
    available: Resources

    @property
    def data(self) -> Data:
        return {"op": "has_resource", "want": self.want, "available": self.available}

    def arguments(self) -> Data:
        return {"want": plain_amounts(self.want), "available": plain_amounts(self.available)}


@frozen
class AssignedTask(Task):
    state: State = "running"


@frozen(slots=False)
class Enforce(ClusterCase):
    op = "enforce"
    node: Node
    tasks: tuple[AssignedTask, ...]

    def arguments(self) -> Data:
        return {"node": writers.node(self.node), "tasks": [*map(writers.assigned, self.tasks)]}


@frozen(slots=False)
class History(ClusterCase):
    op = "history"
    events: tuple[Event, ...]

    def arguments(self) -> Data:
        return {"events": writers.events(self.events)}


codec.FIELDS[Task] = ("id", "reservation", "parts", "constraints", "queue", "priority", "device_memory")
codec.FIELDS[AssignedTask] = ("id", "state", "reservation", "assignment", "constraints")
codec.add_writer(Node, writers.node)
codec.add_writer(Task, writers.submitted)
codec.add_writer(AssignedTask, writers.assigned)
