"""Which cases with gangs make sense, which a dialect allows, and their simpler forms."""

from collections.abc import Iterator
from typing import Literal

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import ClusterCase, History
from fitlaws.domains.cluster.contents import Contents, rewritten, subject
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models import Scheduler
from fitlaws_models.events import Event, GangEvent, SubmitEvent, TimeoutEvent

GANGS = Choice("gangs", Literal["unsupported", "best-effort", "greedy"], "unsupported", reference="greedy")
GANG_SHAPES = Choice[tuple[str, ...]](
    "gang_shapes", tuple[Literal["mixed", "elastic"], ...], (), reference=["mixed", "elastic"]
)
GANGS_HOLD_ROOM = Choice("gangs_hold_room", bool, False)


def has_gangs(dialect: Dialect) -> bool:
    return dialect[GANGS] != "unsupported"


trait("gang", "a gang", "decisive")
trait("mixed-gang", "a gang whose members differ")
trait("elastic-gang", "a gang with more members than its minimum")
trait("timeout", "a timeout", "route")
hooks.requires("gang", has_gangs, "gangs")
hooks.requires("mixed-gang", lambda it: "mixed" in it[GANG_SHAPES], "gangs whose members differ")
hooks.requires("elastic-gang", lambda it: "elastic" in it[GANG_SHAPES], "gangs larger than their minimum")
hooks.requires("timeout", GANGS_HOLD_ROOM, "timeouts")
hooks.reference_rules(lambda playing: [Scheduler] if playing is not None and has_gangs(playing) else [])


@applies(GangEvent)
def _apply(state: State, event: GangEvent) -> None:
    gang = event.gang
    if any(it.id == gang.id for it in state.gangs.values()):
        raise Invalid("gang.id", f"{gang.id!r} has been submitted before")
    if not 0 < gang.min <= len(gang.tasks):
        raise Invalid("gang.min", "must be from 1 to the number of its tasks")
    if len({(it.queue, it.priority) for it in gang.tasks}) > 1:
        raise Invalid("gang.tasks", "must all have the same queue and priority")
    for at, task in enumerate(gang.tasks):
        state.add_task(task, f"gang.tasks[{at}]")
        state.gangs[task.id] = gang
    mixed = any(evolve(it, id="") != evolve(gang.tasks[0], id="") for it in gang.tasks)
    state.happened.update(["gang", *["mixed-gang"] * mixed, *["elastic-gang"] * (gang.min < len(gang.tasks))])


@applies(TimeoutEvent)
def _time_passes(state: State, event: TimeoutEvent) -> None:
    state.happened.add("timeout")
    for name in state.was_pending:
        if name in state.gangs and not any(
            it in state.running or it in state.pending for it in state.together(name)
        ):
            state.drop(name)


@hooks.without_feature
def _one_by_one(found: Contents) -> History | None:
    apart = (list[Event](map(SubmitEvent, it.submitted)) or [it] for it in found.events)
    gangs = any(isinstance(it, GangEvent) for it in found.events)
    return History(tuple(it for each in apart for it in each)) if gangs else None


@hooks.shrinks
def _smaller(found: Contents) -> Iterator[ClusterCase]:
    def replaced(old: Event, new: list[Event], gone: list[str]) -> History:
        members = [("task", name) for name in gone]
        kept = rewritten(found.events, lambda it: None if subject(it) in members else it)
        return History(tuple(each for it in kept for each in (new if it is old else [it])))

    for event in (it for it in found.events if isinstance(it, GangEvent)):
        gang = event.gang
        yield replaced(event, [], [it.id for it in gang.tasks])
        yield replaced(event, list(map(SubmitEvent, gang.tasks)), [])
        for task in reversed(gang.tasks):
            rest = tuple(it for it in gang.tasks if it is not task)
            for least in (gang.min - 1, gang.min):
                yield replaced(event, [GangEvent(evolve(gang, min=least, tasks=rest))], [task.id])
            alike = tuple(evolve(task, id=it.id) for it in gang.tasks)
            yield replaced(event, [GangEvent(evolve(gang, tasks=alike))], [])
        yield from (
            replaced(event, [GangEvent(evolve(gang, min=it))], []) for it in (len(gang.tasks), gang.min - 1)
        )
