"""Nodes, tasks and events in a few words."""

from collections.abc import Sequence

from fitlaws.core.law import Failure, Violation
from fitlaws.core.text import columns
from fitlaws.core.wire import show_number
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import LISTED, show_resources
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import subject
from fitlaws.domains.cluster.loads import newly_placed
from fitlaws_models import Constraint, Gang, Node, Queue, Task
from fitlaws_models.events import (
    BoundEvent,
    BurstEvent,
    DisturbEvent,
    Event,
    GangEvent,
    NodeEvent,
    Observation,
    PinnedEvent,
    Placement,
    QuotasEvent,
    SubmitEvent,
)

_LISTED = 20
"""Of more tasks than this, a row names only those that are new in their column."""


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


_TROUBLES = {
    "failed-call": "the next start fails",
    "lost-reply": "the next start succeeds, but seems to fail",
    "slow-call": "the next start hangs",
    "crash": "the system dies at the next start",
    "late-news": "reports are held back",
    "reordered-news": "reports will come last first",
    "repeated-news": "reports will come again",
    "lost-news": "reports are lost",
}


def show_event(event: Event) -> str:
    words = [event.tag, *(subject(event) or ())[1:]]
    if isinstance(event, NodeEvent):
        words.append(show_node(event.node))
    elif isinstance(event, PinnedEvent | BoundEvent):
        words += [show_task(event.task), "to", event.node]
    elif isinstance(event, SubmitEvent):
        words.append(show_task(event.task))
    elif isinstance(event, BurstEvent):
        words.append("; ".join(map(show_event, event.events)))
    elif isinstance(event, DisturbEvent):
        words.append(f"{event.how}: {_TROUBLES[event.how]}")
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


def _rows(step: int, event: Event, *seen: str) -> list[list[str]]:
    """A burst has a row for each event, and what was seen stands beside the last."""
    first, *rest = map(show_event, event.singles)
    rows = [[str(step + 1), first], *(["", f"and at once {it}"] for it in rest)]
    return [[*row, *(seen if row is rows[-1] else [""] * len(seen))] for row in rows]


def _running(seen: Observation, last: Observation) -> str:
    names = seen.running if len(seen.running) <= _LISTED else newly_placed(last.running, seen.running)
    return _listing([f"{name}@{show_place(seen.running[name])}" for name in sorted(names)], len(seen.running))


def _waiting(seen: Observation, last: Observation) -> str:
    old = set(last.pending if len(seen.pending) > _LISTED else ())
    return _listing([it for it in seen.pending if it not in old], len(seen.pending))


def _listing(shown: list[str], count: int) -> str:
    return ", ".join(shown + [f"{count - len(shown):,} as before"] * (count > len(shown))) or "-"


def describe_history(
    case: History, answer: Sequence[Observation] | Failure, violation: Violation | None
) -> list[str]:
    if isinstance(answer, Failure):
        return columns([row for step, event in enumerate(case.events) for row in _rows(step, event)])
    rows = [["#", "event", "running", "waiting", ""]]
    last = Observation({}, [])
    for step, (event, seen) in enumerate(zip(case.events, answer, strict=True)):
        notes = [it for it in _turned_down(seen) if it not in _turned_down(last)]
        notes += [f"({', '.join(dict.fromkeys(seen.preempted))} preempted)"] * bool(seen.preempted)
        mark = " ".join(notes + ["← broke here"] * bool(violation and violation.step == step))
        rows += _rows(step, event, _running(seen, last), _waiting(seen, last), mark)
        last = seen
    return columns(rows)
