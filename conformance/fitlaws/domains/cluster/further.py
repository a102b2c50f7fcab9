"""Cases that go further the way that a given one goes, for a search that climbs through a system's code."""

from collections.abc import Sequence
from itertools import count
from typing import TypeVar

from attrs import evolve

from fitlaws.core.source import Source
from fitlaws.core.wire import exact
from fitlaws.domains.cluster.arithmetic import LISTED
from fitlaws.domains.cluster.cases import ClusterCase, Enforce, History
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.near import near
from fitlaws_models import Task
from fitlaws_models.events import (
    BurstEvent,
    CancelEvent,
    Event,
    FailEvent,
    FinishEvent,
    GangEvent,
    NodeEvent,
    RemoveEvent,
    ResizeEvent,
    RestartEvent,
)

TaskT = TypeVar("TaskT", bound=Task)


def further(case: ClusterCase, source: Source) -> ClusterCase:
    """It may be invalid, or outside the dialect."""
    for _ in range(source.pick((1, 1, 2))):
        edit = source.pick(_EDITS)
        case = edit(Contents(case), source)
    return case


def _nudge(found: Contents, source: Source) -> ClusterCase:
    return near(found.case, source)


def _some_run(steps: Sequence[object], source: Source) -> tuple[int, int]:
    start = source.below(len(steps))
    return start, min(len(steps), start + source.pick((1, 1, 2, 3, 4, 6, len(steps))))


def _repeat_run(found: Contents, source: Source) -> ClusterCase:
    """Some steps again, right after themselves. The tasks that they bring are new each time."""
    taken = {it.id for it in found.tasks}
    fresh = (name for number in count(len(taken) + 1) if (name := f"t{number}") not in taken)
    names: dict[str, str] = {}

    def new(task: TaskT) -> TaskT:
        names[task.id] = next(fresh)
        return evolve(task, id=names[task.id])

    def again(event: Event) -> Event:
        if isinstance(event, BurstEvent):
            return BurstEvent(tuple(map(again, event.events)))
        if isinstance(event, GangEvent):
            tasks = tuple(map(new, event.gang.tasks))
            return GangEvent(evolve(event.gang, id=f"g{tasks[0].id}", tasks=tasks))
        if (task := getattr(event, "task", None)) is None:
            return event
        changed = {"task": new(task) if isinstance(task, Task) else names.get(task, task)}
        return evolve(event, **changed)

    times = range(source.pick((1, 1, 2, 4)))
    if isinstance(case := found.case, Enforce) and case.tasks:
        start, end = _some_run(tasks := case.tasks, source)
        twins = [new(it) for _ in times for it in tasks[start:end]]
        return Enforce(case.node, (*tasks[:end], *twins, *tasks[end:]))
    if events := found.events:
        start, end = _some_run(events, source)
        return History(
            (*events[:end], *(again(it) for _ in times for it in events[start:end]), *events[end:])
        )
    return _double_supply(found, source)


def _drop_run(found: Contents, source: Source) -> ClusterCase:
    """Some events go, and with them all that names their tasks."""
    if not (events := found.events):
        return _nudge(found, source)
    start, end = _some_run(events, source)
    gone = [task.id for event in events[start:end] for task in event.submitted]
    rest = (it for it in events[end:] if getattr(it, "task", None) not in gone)
    return History((*events[:start], *rest))


def _double_supply(found: Contents, source: Source) -> ClusterCase:
    """Twice as much of every kind. New devices stand before the old."""
    maps = found.copy_maps()
    for supply in maps[: len(found.supplies)]:
        for kind, have in supply.items():
            if isinstance(have, LISTED):
                supply[kind] = [*(f"x{len(have) + it}" for it in range(len(have))), *have]
            else:
                supply[kind] = exact(2 * have)
    return found.with_maps(maps)


def _add_event(found: Contents, source: Source) -> ClusterCase:
    """Something happens to a task or a node that is there by then."""
    if not (events := found.events):
        return _nudge(found, source)
    place = source.between(1, len(events))
    so_far = Contents(History(events[:place]))
    options: list[Event] = [RestartEvent()]
    if so_far.tasks:
        name, size = source.pick(so_far.tasks).id, source.pick(found.tasks).reservation
        options += [FinishEvent(name), FinishEvent(name), FailEvent(name), CancelEvent(name)]
        options.append(ResizeEvent(name, size))
    if so_far.nodes:
        node = source.pick(so_far.nodes)
        options += [NodeEvent(evolve(node, availability=it)) for it in ("active", "pause", "drain")]
        options.append(RemoveEvent(node.id))
    return History((*events[:place], source.pick(options), *events[place:]))


_EDITS = (*[_repeat_run] * 3, *[_add_event] * 2, *[_nudge] * 2, _double_supply, _drop_run)
