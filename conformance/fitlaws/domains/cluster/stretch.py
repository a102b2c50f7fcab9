"""Makes a small case large, by having one of its pieces many times over."""

from collections.abc import Sequence
from itertools import count
from typing import Any, TypeVar

from attrs import evolve

from fitlaws.core.source import Source
from fitlaws.core.wire import exact
from fitlaws.domains.cluster.arithmetic import LISTED
from fitlaws.domains.cluster.cases import ClusterCase, Enforce, HasResource, History
from fitlaws.domains.cluster.contents import Contents
from fitlaws_models import Task
from fitlaws_models.events import (
    BurstEvent,
    Event,
    FinishEvent,
    GangEvent,
    NodeEvent,
    RemoveEvent,
    RestartEvent,
    SubmitEvent,
)

StepT = TypeVar("StepT", bound=Task | Event)


def stretched(case: ClusterCase, source: Source) -> ClusterCase:
    """It passes through every smaller size, and so meets limits and counters that no generator fills."""
    times = source.pick((6, 12, 12, 24, 24, 40))
    if source.chance(0.2):
        return source.pick((_multiply_kinds, _multiply_nodes))(Contents(case), source, times // 2)
    if isinstance(case, HasResource) or source.chance(0.3):
        case = multiply_supply(Contents(case), source, times)
    edit = _cycle if isinstance(case, History) and source.chance(0.5) else repeat_run
    return case if isinstance(case, HasResource) else edit(Contents(case), source, times)


def some_run(steps: Sequence[object], source: Source) -> tuple[int, int]:
    start = source.below(len(steps))
    return start, min(len(steps), start + source.pick((1, 1, 1, 2, 3, 4)))


def _repeated(found: Contents, steps: Sequence[StepT], times: int) -> list[StepT]:
    """The tasks that the steps bring are new each time."""
    taken = {it.id for it in found.tasks}
    fresh = (name for number in count(len(taken) + 1) if (name := f"t{number}") not in taken)
    names: dict[str, str] = {}

    def again(step: Any) -> Any:
        if isinstance(step, Task):
            names[step.id] = next(fresh)
            return evolve(step, id=names[step.id])
        if isinstance(step, BurstEvent):
            return BurstEvent(tuple(map(again, step.events)))
        if isinstance(step, GangEvent):
            tasks = tuple(map(again, step.gang.tasks))
            return GangEvent(evolve(step.gang, id=f"g{tasks[0].id}", tasks=tasks))
        if (task := getattr(step, "task", None)) is None:
            return step
        return evolve(step, task=again(task) if isinstance(task, Task) else names.get(task, task))

    return [again(it) for _ in range(times) for it in steps]


def repeat_run(found: Contents, source: Source, times: int = 0) -> ClusterCase:
    """Some steps again, right after themselves."""
    times = times or source.pick((1, 1, 2))
    if isinstance(case := found.case, Enforce) and case.tasks:
        start, end = some_run(tasks := case.tasks, source)
        return Enforce(case.node, (*tasks[:end], *_repeated(found, tasks[start:end], times), *tasks[end:]))
    if events := found.events:
        start, end = some_run(events, source)
        return History((*events[:end], *_repeated(found, events[start:end], times), *events[end:]))
    return multiply_supply(found, source)


def _cycle(found: Contents, source: Source, times: int) -> ClusterCase:
    """At some point a task comes and goes, or a node changes and changes back."""
    if not (events := found.events):
        return found.case
    place = source.between(1, len(events))
    nodes = {it.id: it for it in Contents(History(events[:place])).nodes}
    cycles: list[tuple[Event, ...]] = [(RestartEvent(),)]
    if found.tasks:
        task = source.pick(found.tasks)
        cycles += [(SubmitEvent(task), FinishEvent(task.id))] * 3
    if nodes:
        node = source.pick(list(nodes.values()))
        other = evolve(source.pick(found.nodes), id=node.id)
        changes = NodeEvent(evolve(node, availability="drain")), NodeEvent(other), RemoveEvent(node.id)
        cycles += [(it, NodeEvent(node)) for it in changes]
    return History((*events[:place], *_repeated(found, source.pick(cycles), times), *events[place:]))


def multiply_supply(found: Contents, source: Source, times: int = 2) -> ClusterCase:
    """Of every kind. New devices stand before the old."""
    maps = found.copy_maps()
    for supply in maps[: len(found.supplies)]:
        for kind, have in supply.items():
            if isinstance(have, LISTED):
                supply[kind] = [*(f"x{it}" for it in range(len(have), times * len(have))), *have]
            else:
                supply[kind] = exact(times * have)
    return found.with_maps(maps)


def _multiply_kinds(found: Contents, source: Source, times: int) -> ClusterCase:
    """Wherever one kind is named, so are its copies. They stand before it."""
    kind = source.pick(found.kinds or [""])
    copies = [f"{kind}{number}" for number in range(times)]
    return found.with_maps(
        dict.fromkeys(copies, it[kind]) | it if kind in it else it for it in found.copy_maps()
    )


def _multiply_nodes(found: Contents, source: Source, times: int) -> ClusterCase:
    """Copies of a node join, and as many more of some task come as do nodes."""
    if not (found.events and found.nodes and found.tasks):
        return _multiply_kinds(found, source, times)
    node, place = source.pick(found.nodes), source.between(1, len(events := found.events))
    joins = [NodeEvent(evolve(node, id=f"{node.id}x{number}")) for number in range(times)]
    tasks = _repeated(found, [SubmitEvent(source.pick(found.tasks))], times)
    return History((*events[:place], *joins, *tasks, *events[place:]))
