"""Laws of gangs."""

from collections.abc import Iterator
from itertools import count

from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import QUEUE
from fitlaws.domains.cluster.features.gangs.cases import GANGS, GANGS_HOLD_ROOM, has_gangs
from fitlaws.domains.cluster.features.node_updates import had_to_shed
from fitlaws.domains.cluster.history.laws import LAST, PROGRESS, step_law
from fitlaws.domains.cluster.history.progress import is_next, overdue
from fitlaws.domains.cluster.layout import Layout
from fitlaws.domains.cluster.state import State
from fitlaws_models import Gang, Task
from fitlaws_models.events import BoundEvent, NodeEvent, Observation, QuotasEvent, TimeoutEvent

_SKIP = only_if(has_gangs, "the dialect has no gangs")
_MOST_LAYOUTS = 300
"""If a gang can be tried in more ways than this, nothing is demanded for it."""


def _gangs_of(now: State, names: list[str]) -> list[Gang]:
    return list({gang.id: gang for name in names if (gang := now.gangs.get(name))}.values())


def _missing(now: State, gang: Gang) -> int:
    return gang.min - sum(it.id in now.running for it in gang.tasks)


def may_hold_room(now: State, but: Gang | None = None) -> bool:
    """Might a gang that waits hold room that no observation shows?"""
    waiting = _gangs_of(now, now.pending) if now.dialect[GANGS_HOLD_ROOM] else []
    return any(it is not but and _missing(now, it) > 0 for it in waiting)


@hooks.delays
def _waits_for_a_gang(now: State, name: str) -> bool:
    return name in now.gangs or (may_hold_room(now) and not isinstance(now.event, TimeoutEvent))


@hooks.observes
def _held_through_a_change(now: State, seen: Observation) -> None:
    if now.gangs and GANGS_HOLD_ROOM(now.dialect):
        now.granted_earlier.intersection_update(now.was_pending)
        updated = isinstance(now.event, NodeEvent) and len(now.versions[now.event.node.id]) > 1
        changed = (updated and not now.uneventful) or now.outdated or now.changed
        if changed or isinstance(now.event, QuotasEvent | BoundEvent) or now.crowded:
            now.granted_earlier.update(it for it in now.was_pending if it in now.gangs)


@hooks.justifies_eviction
def _went_together(now: State, task: Task) -> bool:
    """A gang that leaves whole frees more than its node had to, so what is left shows nobody's need to go."""
    return any(it in now.gangs for it in now.evicted) and had_to_shed(now, now.before[task.id].node)


@step_law(
    "gang-starts-together",
    "On cpu=4, neither of two members of cpu=3 starts.",
    _SKIP,
)
def _starts_together(now: State) -> LawResult:
    """No member of a gang starts unless its minimum then runs."""
    if not now.gangs:
        return UNTESTED
    for gang in _gangs_of(now, now.placed):
        members = [it.id for it in gang.tasks]
        left_out = [it for it in members if it in now.pending and it not in (*now.evicted, *now.preempted)]
        if len(members) - len(left_out) < gang.min:
            started = ", ".join(it for it in members if it in now.placed)
            detail = f"{started} started without {', '.join(left_out)}, but {gang.id} needs {gang.min}"
            return Violation("part-of-a-gang", detail, f"{gang.min} run, or none")
    return None if _gangs_of(now, now.placed + now.pending) else UNTESTED


def _always_reach(layout: Layout, waiting: list[str], missing: int, tries: Iterator[int]) -> bool:
    """Do so many start, whichever is tried next and wherever it is put, if the first failure ends the try?"""
    if not missing:
        return True
    now = layout.now
    if len(waiting) < missing or next(tries) > _MOST_LAYOUTS:
        return False
    sorts = {
        repr((now.demands[it], now.tasks[it].constraints, now.tasks[it].device_memory)): it for it in waiting
    }
    for name in sorts.values():
        ways = [it for node in now.nodes.values() for it in layout.with_task(name, node)]
        rest = [it for it in waiting if it != name]
        if not (ways and all(_always_reach(it, rest, missing - 1, tries) for it in ways)):
            return False
    return True


@step_law(
    "gang-that-fits-starts",
    "Three members of cpu=2 start on nodes of cpu=4 and cpu=2.",
    only_if(
        lambda it: it[GANGS] == "greedy" and it[QUEUE] != "none",
        "the dialect promises no gang a start",
        _SKIP,
    ),
    rank=PROGRESS,
    when="calm",
)
def _that_fits_starts(now: State) -> LawResult:
    """A gang starts if trying its members one by one cannot fail, and so does a further member that fits."""
    if not now.gangs:
        return UNTESTED
    for gang in _gangs_of(now, now.pending):
        waiting, missing = [it.id for it in gang.tasks if it.id in now.pending], _missing(now, gang)
        sure = is_next(now, waiting) and not may_hold_room(now, but=gang)
        if sure and _always_reach(Layout(now, now.running), waiting, max(missing, 1), count()):
            enough = (
                f"the {missing} that it needs fit" if missing > 0 else "it has its minimum and there is room"
            )
            return Violation(
                "gang-waits", f"{', '.join(waiting)} of {gang.id} waiting, though {enough}", "a start"
            )
    return None if _gangs_of(now, now.placed + now.pending) else UNTESTED


@step_law(
    "gang-holds-nothing",
    "On cpu=4, cpu=3 starts while a gang of two such tasks waits.",
    only_if(lambda it: it[QUEUE] != "none", "the dialect's queue promises nothing", _SKIP),
    rank=LAST,
    when="calm",
)
def _holds_nothing(now: State) -> LawResult:
    """A gang that cannot start holds no room for good: none at all, or none after a timeout or its end."""
    for gang in _gangs_of(now, now.pending) if now.gangs else ():
        if _missing(now, gang) > 0:
            now.marked.add(("gang-waited", ""))
    if ("gang-waited", "") not in now.marked:
        return UNTESTED
    for name, node in overdue(now):
        return Violation(
            "capacity-lost", f"{name} waits, though no gang may hold {node.id}'s room", f"{name} runs"
        )
    return None if any(it not in now.gangs for it in now.placed) else UNTESTED
