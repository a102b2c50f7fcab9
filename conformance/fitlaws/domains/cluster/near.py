"""Cases a few small edits away from a given one. Generators aim at common faults, and reach few of these."""

from collections.abc import Sequence
from typing import TypeVar

from attrs import evolve

from fitlaws.core.source import Source
from fitlaws.core.wire import exact
from fitlaws.domains.cluster.arithmetic import LISTED, sizes
from fitlaws.domains.cluster.cases import ClusterCase, Enforce, History
from fitlaws.domains.cluster.contents import BUILTIN_KINDS, Contents
from fitlaws.domains.cluster.options import IDS, USUAL_KINDS
from fitlaws_models import Task
from fitlaws_models.events import SubmitEvent

T = TypeVar("T")


def near(case: ClusterCase, source: Source) -> ClusterCase:
    """It may be invalid, or outside the dialect."""
    for _ in range(source.between(1, 3)):
        found = Contents(case)
        ranked = found.queues or any(it.priority for it in found.tasks)
        case = source.pick((*_EDITS, _change_standing, _change_standing) if ranked else _EDITS)(found, source)
    if isinstance(case, Enforce):
        ended = [it for it in case.tasks if it.state in ("finished", "failed") and not it.assignment]
        tasks = (evolve(it, assignment=it.reservation) if it in ended else it for it in case.tasks)
        return Enforce(case.node, tuple(tasks))
    return case


def _change_amount(found: Contents, source: Source) -> ClusterCase:
    maps = found.copy_maps()
    if places := [(resources, kind) for resources in maps for kind in resources]:
        resources, kind = source.pick(places)
        old = resources[kind]
        if not isinstance(old, LISTED):
            resources[kind] = exact(source.pick((old + 1, old - 1, 2 * old, old + 3)))
        elif old and source.chance(0.3):
            gone = source.pick(old)
            resources[kind] = [each for each in old if each != gone]
        else:
            resources[kind] = [*old, source.pick([each for each in IDS[:5] if each not in old] or ["spare"])]
    return found.with_maps(maps)


def _add_kind(found: Contents, source: Source) -> ClusterCase:
    kind, maps = source.pick([*BUILTIN_KINDS, *USUAL_KINDS[:3]]), found.copy_maps()
    for resources in maps[: len(found.supplies) + len(found.requests)]:
        if source.chance(0.8):
            resources.setdefault(kind, source.between(1, 3))
    return found.with_maps(maps)


def _rename_kind(found: Contents, source: Source) -> ClusterCase:
    new, maps = source.pick([*BUILTIN_KINDS, *USUAL_KINDS[:2]]), found.copy_maps()
    if found.kinds and new not in found.kinds and (old := source.pick(found.kinds)) not in found.ids:
        for resources in maps:
            if old in resources:
                resources[new] = resources.pop(old)
    return found.with_maps(maps)


def _change_standing(found: Contents, source: Source) -> ClusterCase:
    """A task gets another's queue, or a priority next to another's."""
    if not found.tasks:
        return found.case
    task, other = source.pick(found.tasks), source.pick(found.tasks)
    if found.queues and source.chance(0.5):
        return found.with_task(task, evolve(task, queue=source.pick(found.queues).id))
    return found.with_task(
        task, evolve(task, priority=max(0, min(other.priority + source.below(3) - 1, 10**9)))
    )


def _repeat_step(found: Contents, source: Source) -> ClusterCase:
    """A task or an event once more, somewhere after it. A task gets an id, and devices, of its own."""

    def twin(step: T) -> T:
        if isinstance(step, SubmitEvent):
            return evolve(step, task=twin(step.task))
        if not isinstance(step, Task):
            return step
        held = {
            kind: [each for each in IDS if each not in found.ids[kind]][: len(it)]
            if isinstance(it, LISTED)
            else it
            for kind, it in step.assignment.items()
        }
        reservation = sizes(held) or step.reservation
        return evolve(step, id=f"t{len(found.tasks) + 1}", reservation=reservation, assignment=held)

    def repeated(steps: Sequence[T]) -> tuple[T, ...]:
        to = source.between((at := source.below(len(steps))) + 1, len(steps))
        return (*steps[:to], twin(steps[at]), *steps[to:])

    if isinstance(case := found.case, Enforce) and case.tasks:
        return Enforce(case.node, repeated(case.tasks))
    return History(repeated(found.events)) if found.events else case


def _move_step(found: Contents, source: Source) -> ClusterCase:
    """To another place, or out of the case."""

    def moved(old: Sequence[T]) -> tuple[T, ...]:
        if len(steps := list(old)) > 1:
            step = steps.pop(source.below(len(steps)))
            if source.chance(0.6):
                steps.insert(source.between(0, len(steps)), step)
        return tuple(steps)

    if isinstance(case := found.case, Enforce):
        return Enforce(case.node, moved(case.tasks))
    return History(moved(found.events)) if found.events else case


_EDITS = (*[_change_amount] * 4, _add_kind, _rename_kind, _repeat_step, _repeat_step, _move_step)
