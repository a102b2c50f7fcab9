"""Who was preempted in a step, and who had the right to do that, on the widest reading."""

from collections.abc import Collection, Iterable

from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import ids_in
from fitlaws.domains.cluster.choices import PREEMPTION
from fitlaws.domains.cluster.features.gangs.cases import GANGS_HOLD_ROOM
from fitlaws.domains.cluster.features.node_updates import had_to_shed
from fitlaws.domains.cluster.features.preemption.cases import (
    PREEMPTS_FOR_DEVICES,
    PREEMPTS_FOR_SLOTS,
    PREEMPTS_WITHIN,
)
from fitlaws.domains.cluster.features.quotas.cases import path
from fitlaws.domains.cluster.features.quotas.usage import usage
from fitlaws.domains.cluster.history.progress import forced_out
from fitlaws.domains.cluster.state import State
from fitlaws_models import Task


def outranks(now: State, task: Task, other: Task) -> bool:
    in_reach = now.dialect[PREEMPTS_WITHIN] == "cluster" or task.queue == other.queue
    return in_reach and task.priority > other.priority


def holding_room(now: State) -> list[str]:
    """Members of gangs that may have held room during the step, which no observation shows."""
    waited = (*now.was_pending, *now.pending) if now.dialect[GANGS_HOLD_ROOM] else ()
    return [name for name in waited if name in now.gangs]


def can_make_room(now: State, name: str) -> bool:
    """Does the system know how to free all that the task wants?"""
    if not (wanted := [kind for kind, count in now.demands[name].items() if count]):
        return now.dialect[PREEMPTS_FOR_SLOTS]
    named = (ids_in(node.resources, kind) for kind in wanted for node in now.nodes.values())
    return now.dialect[PREEMPTS_FOR_DEVICES] or not any(named)


def borrows(now: State, task: Task, beside: Collection[str]) -> bool:
    """Is the task's queue above its guarantee in some kind, with these tasks and what gangs may hold?"""
    beside = {*beside, *holding_room(now)}
    queue, kinds = now.queues[task.queue or ""], {kind for name in beside for kind in now.demands[name]}
    return any(usage(now, queue, kind, beside) > queue.guarantee.get(kind, 0) for kind in kinds)


def may_reclaim(now: State, task: Task, other: Task) -> bool:
    """Each side is taken at its best moment in the step, as the order of its decisions is not known."""
    if not (now.queues and "reclaim" in now.dialect[PREEMPTION]):
        return False
    throughout = [it for it in now.running if it not in (*now.placed, *now.preempted, task.id)]
    wanted = [kind for kind, count in now.demands[task.id].items() if count]
    own = [it for it in path(now.queues, task.queue) if it not in path(now.queues, other.queue)]
    short = any(
        usage(now, it, kind, throughout) < it.guarantee.get(kind, 0)
        for it in own
        for kind in wanted or it.guarantee
    )
    return short and borrows(now, other, {other.id, *now.before, *now.running, *now.preempted} - now.ended)


def entitled(now: State, names: Iterable[str], victim: str) -> list[str]:
    """Those of these tasks for which the victim may be evicted."""
    other = now.tasks[victim]
    return [
        it for it in names if outranks(now, now.tasks[it], other) or may_reclaim(now, now.tasks[it], other)
    ]


def contenders(now: State) -> list[str]:
    """The tasks that may have waited at some moment of the step."""
    names = [*now.was_pending, *(it.id for it in now.event.submitted), *now.evicted, *now.preempted]
    return [it for it in dict.fromkeys(names) if it not in now.ended]


def starters(now: State) -> list[str]:
    """The tasks that started in the step, even if they were preempted again."""
    again = (
        it for it in now.preempted if it in now.running or it not in now.before or now.preempted.count(it) > 1
    )
    return list(dict.fromkeys([*now.placed, *again]))


def is_murky(now: State) -> bool:
    """A task that a changed node evicted may have preempted another, and run again as if it never left."""
    return any(had_to_shed(now, name) for name in now.nodes)


def victims(now: State) -> list[str]:
    """The tasks that left their places for others, as far as that can be told."""
    if not (now.evicted or now.preempted) or is_murky(now):
        return []
    return [it for it in dict.fromkeys([*now.preempted, *now.evicted]) if not forced_out(now, it)]


@hooks.displaces
def _for_another(now: State, name: str) -> bool:
    if not now.dialect[PREEMPTION]:
        return False
    if name in now.preempted or entitled(now, contenders(now), name):
        return True
    # A preemption after an eviction may have freed the very room for want of which that task went.
    rivals = [*contenders(now), *now.running] if is_murky(now) else []
    return any(entitled(now, rivals, it) for it in (*now.evicted, *now.preempted))
