"""What no system may do when it preempts."""

from collections import Counter
from collections.abc import Collection

from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.domains.cluster.choices import BINDING, PREEMPTION
from fitlaws.domains.cluster.features.preemption.cases import VICTIMS
from fitlaws.domains.cluster.features.preemption.rights import (
    borrows,
    can_make_room,
    contenders,
    entitled,
    holding_room,
    outranks,
    starters,
    victims,
)
from fitlaws.domains.cluster.features.quotas.usage import bounds
from fitlaws.domains.cluster.history.laws import FIRST, LAST, step_law
from fitlaws.domains.cluster.history.progress import forced_out
from fitlaws.domains.cluster.layout import Layout
from fitlaws.domains.cluster.state import State
from fitlaws_models.preemption import RESTLESS

PREEMPTS = only_if(PREEMPTION, "the dialect has no preemption")


@step_law(
    "preemption-comes-to-rest",
    "Two queues do not take one node from each other for ever.",
    PREEMPTS,
    FIRST,
    when="always",
)
def _comes_to_rest(now: State) -> LawResult:
    """Preemption ends: no task is evicted over and over after one event."""
    if not now.preempted or now.cut_short:
        return UNTESTED
    name, times = Counter(now.preempted).most_common(1)[0]
    detail = f"{name} was preempted {RESTLESS} times, and the system had still not settled"
    return Violation("cycle", detail, "a state in which nothing more happens") if times >= RESTLESS else None


def _units(now: State, names: Collection[str]) -> list[list[str]]:
    """Victims from one gang may have had to go together."""
    return list(
        {now.together(it)[0]: [each for each in now.together(it) if each in names] for it in names}.values()
    )


@step_law(
    "preempts-lawful-victims", "A task of priority 1 does not evict another of priority 1.", PREEMPTS, LAST
)
def _lawful_victims(now: State) -> LawResult:
    """A task is evicted only for one of higher priority, or for one whose queue takes back what it lent."""
    if not ((gone := victims(now)) and (waiting := contenders(now))):
        return UNTESTED
    for name in gone:
        if not entitled(now, waiting, name):
            return Violation(
                "no-right", f"{name} was preempted, but no waiting task may evict it", f"{name} stays"
            )
    lent = [it for it in gone if not any(outranks(now, now.tasks[other], now.tasks[it]) for other in waiting)]
    stayed_out = set(lent).intersection(now.before).difference(starters(now))
    rest = {*now.running, *now.evicted, *now.preempted} - stayed_out
    for queue in dict.fromkeys(now.tasks[it].queue for it in lent):
        units = _units(now, [it for it in lent if now.tasks[it].queue == queue])
        if not any(borrows(now, now.tasks[unit[0]], {*rest, *unit}) for unit in units):
            names = ", ".join(it for unit in units for it in unit)
            detail = (
                f"{names} were preempted, though queue {queue} was within its guarantee before the last went"
            )
            return Violation("below-guarantee", detail, "fewer victims")
    return None


@step_law("preemptor-gets-the-room", "When t1 is evicted for t2, t2 starts, and not t1 again.", PREEMPTS)
def _gets_the_room(now: State) -> LawResult:
    """When a task is preempted, one that had the right to evict it starts."""
    result: LawResult = UNTESTED
    for name in victims(now):
        if rightful := entitled(now, contenders(now), name):
            started = starters(now)
            # One that could evict the preemptor in turn may as well take the room first.
            served = any(it in started or entitled(now, set(started) - {name}, it) for it in rightful)
            if not (served or holding_room(now)):
                detail = f"{name} was preempted, but {', '.join(rightful)} did not start"
                return Violation("room-not-taken", detail, f"{rightful[0]} runs, or {name} stays")
            if now.preempted.count(name) > 1 and now.together(rightful[0]) == rightful == rightful[:1]:
                detail = f"{name} started again before {rightful[0]}, and had to be preempted once more"
                return Violation("room-taken-back", detail, "one eviction")
            result = None
    return result


def earlier(now: State) -> Layout:
    """What may have run when the first victim was chosen.

    A system need not evict each task that it may, so one that could be a victim may have stayed till then.
    """
    waiting = contenders(now)
    left = [it for it in now.evicted if forced_out(now, it) and not entitled(now, waiting, it)]
    return Layout(now, now.before).without({*left, *now.ended})


def plain_preemption(now: State) -> tuple[list[str], list[str]] | None:
    """The victims and the tasks that they may have gone for, unless some task was on both sides."""
    if not (gone := victims(now)) or holding_room(now) or not all(it in now.before for it in gone):
        return None
    started = [
        it for it in starters(now) if it not in gone or any(entitled(now, [it], each) for each in gone)
    ]
    if len(set(now.preempted)) < len(now.preempted) or set(started) & set(gone):
        return None
    return (
        (gone, started)
        if all(entitled(now, started, it) for it in gone) and set(started) <= set(now.placed)
        else None
    )


def _all_start(layout: Layout, names: list[str]) -> bool:
    """Could each have started on the node where it now runs, whichever devices those before it took?"""
    if not names:
        return True
    ways = list(layout.with_task(names[0], layout.now.nodes[layout.now.running[names[0]].node]))
    return bool(ways) and all(_all_start(it, names[1:]) for it in ways)


@step_law("preempts-for-a-purpose", "Nobody is evicted for a task that fits an idle node.", PREEMPTS)
def _for_a_purpose(now: State) -> LawResult:
    """No task is evicted for one that fits as things are, nor where that frees nothing for it."""
    if not (plain := plain_preemption(now)):
        return UNTESTED
    (gone, started), before = plain, earlier(now)
    free = len(started) == 1 and now.dialect[BINDING] == "late"
    elsewhere = free and any(before.admits(started[0], it) for it in now.nodes.values())
    if elsewhere or (len(started) <= 8 and _all_start(before, started)):
        detail = f"{', '.join(gone)} went for {', '.join(started)}, for which there was room already"
        return Violation("room-was-there", detail, "no eviction")
    nodes = {now.running[it].node for it in started}
    limited = [queue for it in started for queue in bounds(now, now.tasks[it]) if queue.limit]
    for unit in _units(now, gone) if not limited else ():
        if not any(now.before[it].node in nodes for it in unit):
            detail = f"{unit[0]} was preempted on {now.before[unit[0]].node}, where nothing started"
            return Violation("wrong-node", detail, f"{unit[0]} stays")
    return None


@step_law(
    "preempts-no-more-than-needed", "For cpu=1 on a full node, one task of cpu=1 goes, and not two.", PREEMPTS
)
def _no_more_than_needed(now: State) -> LawResult:
    """Evictions stop once there is room. Where the dialect promises it, no victim could have been spared."""
    if not (plain := plain_preemption(now)) or len(plain[1]) > 1 or not can_make_room(now, plain[1][0]):
        return UNTESTED
    (gone, (name,)), before = plain, earlier(now)
    node, units = now.nodes[now.running[name].node], _units(now, gone)
    spare = [it for it in units if before.without(set(gone) - set(it)).admits(name, node)]
    if len(spare) == len(units) or (spare and now.dialect[VICTIMS] != "enough"):
        detail = f"{', '.join(gone)} went for {name}, which fits beside {', '.join(spare[0])}"
        return Violation("needless-victim", detail, f"{spare[0][0]} stays")
    return None
