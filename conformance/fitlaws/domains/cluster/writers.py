"""The wire form of the commonest pieces of a case. Spelt out, they take half the time that cattrs does."""

from fitlaws.core import codec
from fitlaws.core.wire import Data
from fitlaws_models import Node, Task
from fitlaws_models.events import Event, FinishEvent, NodeEvent, SubmitEvent


def node(it: Node) -> Data:
    data: Data = {"id": it.id, "resources": it.resources}
    if it.labels:
        data["labels"] = it.labels
    if it.availability != "active":
        data["availability"] = it.availability
    if it.reserved:
        data["reserved"] = it.reserved
    if it.max_tasks is not None:
        data["max_tasks"] = it.max_tasks
    if it.unhealthy:
        data["unhealthy"] = it.unhealthy
    if it.device_memory:
        data["device_memory"] = it.device_memory
    return data


def _with_constraints(data: Data, task: Task) -> Data:
    data["constraints"] = [{"label": it.label, "op": it.op, "value": it.value} for it in task.constraints]
    return data


def submitted(task: Task) -> Data:
    data: Data = {"id": task.id}
    if task.parts:
        data["parts"] = [{"phase": it.phase, "reservation": it.reservation} for it in task.parts]
    else:
        data["reservation"] = task.reservation
    if task.queue is not None:
        data["queue"] = task.queue
    if task.priority:
        data["priority"] = task.priority
    if task.device_memory:
        data["device_memory"] = task.device_memory
    return _with_constraints(data, task) if task.constraints else data


def assigned(task: Task) -> Data:
    data: Data = {
        "id": task.id,
        "state": task.state,
        "reservation": task.reservation,
        "assignment": task.assignment,
    }
    return _with_constraints(data, task) if task.constraints else data


def event(it: Event) -> Data:
    if type(it) is SubmitEvent:
        return {"event": "submit", "task": submitted(it.task)}
    if type(it) is NodeEvent:
        return {"event": "node", "node": node(it.node)}
    if type(it) is FinishEvent:
        return {"event": "finish", "task": it.task}
    return {"event": it.tag, **codec.write(it)}
