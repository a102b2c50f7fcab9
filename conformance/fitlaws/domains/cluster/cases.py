"""The three kinds of case about nodes and tasks, and their form on the wire."""

from attrs import frozen

from fitlaws.core import codec
from fitlaws.core.operation import Case
from fitlaws.core.wire import Data
from fitlaws_models import Node, Task
from fitlaws_models.cluster import State
from fitlaws_models.events import Event
from fitlaws_models.resources import Resources

HOLDING = ("running", "starting")
"""The states in which a task holds its assignment."""


class ClusterCase(Case):
    pass


@frozen(slots=False)
class HasResource(ClusterCase):
    op = "has_resource"
    want: Resources
    available: Resources

    @property
    def data(self) -> Data:
        """Spelt out, as the laws ask six of these for each case."""
        return {"op": self.op, "want": self.want, "available": self.available}


@frozen
class AssignedTask(Task):
    state: State = "running"


@frozen(slots=False)
class Enforce(ClusterCase):
    op = "enforce"
    node: Node
    tasks: tuple[AssignedTask, ...]


@frozen(slots=False)
class History(ClusterCase):
    op = "history"
    events: tuple[Event, ...]


def _with_constraints(data: Data, task: Task) -> Data:
    data["constraints"] = list(map(codec.write, task.constraints))
    return data


def _submitted(task: Task) -> Data:
    if task.parts:
        data: Data = {"id": task.id, "parts": list(map(codec.write, task.parts))}
    else:
        data = {"id": task.id, "reservation": task.reservation}
    if task.queue is not None:
        data["queue"] = task.queue
    if task.priority:
        data["priority"] = task.priority
    if task.device_memory:
        data["device_memory"] = task.device_memory
    return _with_constraints(data, task) if task.constraints else data


def _assigned(task: AssignedTask) -> Data:
    data = {
        "id": task.id,
        "state": task.state,
        "reservation": task.reservation,
        "assignment": task.assignment,
    }
    return _with_constraints(data, task) if task.constraints else data


codec.FIELDS[Task] = ("id", "reservation", "parts", "constraints", "queue", "priority", "device_memory")
codec.FIELDS[AssignedTask] = ("id", "state", "reservation", "assignment", "constraints")
codec.add_writer(Task, _submitted)
codec.add_writer(AssignedTask, _assigned)
