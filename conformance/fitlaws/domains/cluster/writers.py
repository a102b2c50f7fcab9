"""The wire form of the commonest pieces of a case, spelt out for speed. It shares nothing with them."""

from fitlaws.core import codec
from fitlaws.core.wire import Data, plain, plain_amounts
from fitlaws_models import Node, Task
from fitlaws_models.events import Event, FinishEvent, NodeEvent, ResizeEvent, RestartEvent, SubmitEvent


def node(it: Node) -> Data:
    data: Data = {"id": it.id, "resources": plain_amounts(it.resources)}
    if it.labels:
        data["labels"] = dict(it.labels)
    if it.availability != "active":
        data["availability"] = it.availability
    if it.reserved:
        data["reserved"] = plain_amounts(it.reserved)
    if it.max_tasks is not None:
        data["max_tasks"] = it.max_tasks
    if it.unhealthy:
        data["unhealthy"] = plain_amounts(it.unhealthy)
    if it.device_memory:
        data["device_memory"] = plain_amounts(it.device_memory)
    return data


def _with_constraints(data: Data, task: Task) -> Data:
    data["constraints"] = [{"label": it.label, "op": it.op, "value": it.value} for it in task.constraints]
    return data


def submitted(task: Task) -> Data:
    data: Data = {"id": task.id}
    if task.parts:
        data["parts"] = [
            {"phase": it.phase, "reservation": plain_amounts(it.reservation)} for it in task.parts
        ]
    else:
        data["reservation"] = plain_amounts(task.reservation)
    if task.queue is not None:
        data["queue"] = task.queue
    if task.priority:
        data["priority"] = task.priority
    if task.device_memory:
        data["device_memory"] = plain_amounts(task.device_memory)
    return _with_constraints(data, task) if task.constraints else data


def assigned(task: Task) -> Data:
    data: Data = {
        "id": task.id,
        "state": task.state,
        "reservation": plain_amounts(task.reservation),
        "assignment": plain_amounts(task.assignment),
    }
    return _with_constraints(data, task) if task.constraints else data


def event(it: Event) -> Data:
    if type(it) is SubmitEvent:
        return {"event": "submit", "task": submitted(it.task)}
    if type(it) is NodeEvent:
        return {"event": "node", "node": node(it.node)}
    if type(it) is FinishEvent:
        return {"event": "finish", "task": it.task}
    if type(it) is RestartEvent:
        return {"event": "restart"}
    if type(it) is ResizeEvent:
        return {"event": "resize", "task": it.task, "reservation": plain_amounts(it.reservation)}
    return {"event": it.tag, **plain(codec.write(it))}


def events(every: tuple[Event, ...]) -> list[Data]:
    return [event(it) for it in every]
