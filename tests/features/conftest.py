"""Histories in shorthand, and the laws' verdict on observations written by hand."""

from types import SimpleNamespace

import pytest

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core import codec
from fitlaws.core.registry import read_case, read_dialect
from fitlaws.core.wire import plain
from fitlaws.engine.judge import Judge


def _task(name, **fields):
    own = {key: fields.pop(key) for key in ("queue", "priority", "device_memory") if key in fields}
    return {"id": name, "reservation": fields, **own}


def _history(events):
    return read_case(plain({"op": "history", "events": events}))


def _observation(text, tasks):
    """`t1@n1:A t2 !t3` says that t1 runs on n1 with gpu A, t2 waits, and t3 was preempted."""
    seen = {"running": {}, "pending": [], "preempted": []}
    for word in text.split():
        name, _, place = word.partition("@")
        node, _, ids = place.partition(":")
        if place:
            held = tasks[name].reservation | ({"gpu": list(ids)} if ids else {})
            seen["running"][name] = {"node": node, "assignment": held}
        else:
            seen["preempted" if name[0] == "!" else "pending"].append(name.lstrip("!"))
    return seen


def _broken(steps, **choices):
    """The laws that these events, each with its observation, break."""
    case, dialect = (
        _history([it for it, _ in steps]),
        read_dialect(
            plain(Reference.dialect | ({} if choices.get("nodes", True) else {"disturbances": []}) | choices),
            "history",
        ),
    )
    tasks = {task.id: task for event in case.events for task in event.submitted}
    answer = case.operation.read_answer(case, [_observation(it, tasks) for _, it in steps], dialect)
    verdict = Judge(ReferenceAdapter(), {"history": dialect}).rule(case, answer)
    return [law.removeprefix("history.") for law in verdict.broken]


@pytest.fixture
def h():
    return SimpleNamespace(
        node=lambda name, device_memory=None, **have: {
            "event": "node",
            "node": {"id": name, "resources": have, "device_memory": device_memory},
        },
        submit=lambda name, **fields: {"event": "submit", "task": _task(name, **fields)},
        finish=lambda name: {"event": "finish", "task": name},
        quotas=lambda **queues: {
            "event": "quotas",
            "queues": [{"id": key, **it} for key, it in queues.items()],
        },
        gang=lambda least, **tasks: {
            "event": "gang",
            "gang": {
                "id": f"g-{min(tasks)}",
                "min": least,
                "tasks": [_task(key, **it) for key, it in tasks.items()],
            },
        },
        burst=lambda *events: {"event": "burst", "events": list(events)},
        about=lambda event, name: {"event": event, "task": name},
        disturb=lambda how: {"event": "disturb", "how": how},
        recover={"event": "recover"},
        place=lambda event, name, node, **fields: {
            "event": event,
            "task": _task(name, **fields),
            "node": node,
        },
        history=_history,
        broken=_broken,
        reference=lambda events: codec.write(ReferenceAdapter().answer(_history(events))),
    )
