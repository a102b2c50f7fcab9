"""Nodes, tasks and events in a few words."""

from fitlaws.core.law import Failure, Violation
from fitlaws.core.text import columns
from fitlaws.core.wire import show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, show_resources
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import subject
from fitlaws_models import Constraint, Gang, Node, Queue, Task
from fitlaws_models.events import (
    Event,
    GangEvent,
    NodeEvent,
    Observation,
    Placement,
    QuotasEvent,
    SubmitEvent,
)


def show_node(node: Node) -> str:
    notes = ", ".join(note for hook in hooks.node_notes for note in hook(node))
    return show_resources(node.resources) + (f" ({notes})" if notes else "")


def show_constraint(constraint: Constraint) -> str:
    return f"{constraint.label}{constraint.op}{constraint.value}"


def show_task(task: Task, standing: bool = True) -> str:
    parts = ", ".join(f"{part.phase} {show_resources(part.reservation)}" for part in task.parts)
    where = " ".join(map(show_constraint, task.constraints))
    words = [parts or show_resources(task.assignment or task.reservation)]
    words += [f"({show_number(it)} of {kind} memory)" for kind, it in task.device_memory.items()]
    words += [f"where {where}"] * bool(where)
    return " ".join(words + (_standing(task) if standing else []))


def _standing(task: Task) -> list[str]:
    return [f"in {task.queue}"] * (task.queue is not None) + [f"priority {task.priority}"] * bool(
        task.priority
    )


def _show_gang(gang: Gang) -> str:
    members = ", ".join(f"{it.id} {show_task(it, standing=False)}" for it in gang.tasks)
    return " ".join([*_standing(gang.tasks[0]), f"needs {gang.min} of: {members}"])


def _show_queue(queue: Queue) -> str:
    words = [queue.id, *[f"in {queue.parent}"] * (queue.parent is not None)]
    amounts = {"guarantee": queue.guarantee, "limit": queue.limit}
    return " ".join(words + [f"{name} {show_resources(it)}" for name, it in amounts.items() if it])


def show_event(event: Event) -> str:
    words = [event.tag, *(subject(event) or ())[1:]]
    if isinstance(event, NodeEvent):
        words.append(show_node(event.node))
    elif isinstance(event, SubmitEvent):
        words.append(show_task(event.task))
    elif isinstance(event, GangEvent):
        words.append(_show_gang(event.gang))
    elif isinstance(event, QuotasEvent):
        words.append("; ".join(map(_show_queue, event.queues)))
    elif hasattr(event, "reservation"):
        words.append(show_resources(event.reservation))
    return " ".join(words)


def show_place(place: Placement) -> str:
    ids = {kind: it for kind, it in (place.assignment or {}).items() if it and isinstance(it, LISTED)}
    return place.node + (f" {show_resources(ids)}" if ids else "")


def _turned_down(seen: Observation) -> list[str]:
    clamped = (f"({name} clamped to {show_resources(it)})" for name, it in (seen.clamped or {}).items())
    return [*(f"({name} rejected)" for name in seen.rejected), *clamped]


def describe_history(
    case: History, answer: list[Observation] | Failure, violation: Violation | None
) -> list[str]:
    if isinstance(answer, Failure):
        return columns([[str(step), show_event(event)] for step, event in enumerate(case.events, 1)])
    rows = [["#", "event", "running", "waiting", ""]]
    for step, (event, seen) in enumerate(zip(case.events, answer, strict=True)):
        notes = [it for it in _turned_down(seen) if not step or it not in _turned_down(answer[step - 1])]
        notes += [f"({', '.join(dict.fromkeys(seen.preempted))} preempted)"] * bool(seen.preempted)
        mark = " ".join(notes + ["← broke here"] * bool(violation and violation.step == step))
        running = ", ".join(f"{name}@{show_place(seen.running[name])}" for name in sorted(seen.running))
        rows.append([str(step + 1), show_event(event), running or "-", ", ".join(seen.pending) or "-", mark])
    return columns(rows)
