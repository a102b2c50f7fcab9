"""Calls and news that go wrong. Until the recovery the system may lag, and after it nothing may be amiss."""

from collections.abc import Collection, Iterator
from functools import partial

from fitlaws.core.law import UNTESTED, LawResult
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import NODE_UPDATE, REQUEUE
from fitlaws.domains.cluster.contents import Contents, rewritten
from fitlaws.domains.cluster.features.disturbances.declared import CALLS, NEWS, declares, promises_after
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import needless_eviction, nothing_overdue
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models import Task
from fitlaws_models.events import (
    DisturbEvent,
    Event,
    MisreportEvent,
    Observation,
    QuotasEvent,
    RecoverEvent,
    ResizeEvent,
    TimeoutEvent,
)

WAITS_ITS_TURN = ResizeEvent | QuotasEvent | TimeoutEvent
"""What these mean depends on what the system knew, so they come only while it knows all."""


@applies(DisturbEvent)
def _disturb(state: State, event: DisturbEvent) -> None:
    if event.how in NEWS and any(it in NEWS for it in state.troubles):
        raise Invalid("how", "the news is disturbed already; `recover` first")
    state.troubles.append(event.how)
    state.happened.update([event.how, *["restart"] * (event.how == "crash")])


@applies(RecoverEvent)
def _recover(state: State, event: RecoverEvent) -> None:
    if not state.troubles:
        raise Invalid("", "there is no `disturb` to recover from")
    state.recovered, state.troubles = state.troubles, []


@applies(MisreportEvent)
def _misreport(state: State, event: MisreportEvent) -> None:
    state.task(event.task)
    state.happened.add("stray-news")
    state.uneventful = True


@hooks.validates_history
def _in_turn(found: Contents) -> None:
    troubled = False
    for step, event in enumerate(found.events):
        if isinstance(event, DisturbEvent | RecoverEvent):
            troubled = isinstance(event, DisturbEvent)
        elif troubled and isinstance(event, WAITS_ITS_TURN):
            raise Invalid(
                f"events[{step}]", f"a {event.tag} event cannot come between `disturb` and `recover`"
            )


@hooks.observes
def _allow_for_lag(now: State, seen: Observation) -> None:
    """The system may still list a task that has ended, and not yet one that waits."""
    if not now.troubles:
        return
    now.running = {name: it for name, it in now.running.items() if name not in now.ended}
    owed = [*now.was_pending, *(it.id for it in now.event.submitted)]
    owed = [*owed, *now.before] if now.dialect[REQUEUE] else [it for it in owed if it not in now.preempted]
    unlisted = [it for it in owed if it not in now.running and it not in now.pending]
    now.pending = [it for it in now.pending + unlisted if it not in now.ended]
    now.requeued.update(owed)  # One whose call fails may go back to any place in the queue.


@hooks.justifies_eviction
def _changed_meanwhile(now: State, task: Task) -> bool:
    """Nothing shows which tasks were on the node at the moment when it changed."""
    node = now.before[task.id].node
    if node not in now.outdated and node not in now.crowded:
        return False
    drained = any(it.availability == "drain" for it in now.descriptions(node))
    return drained or now.dialect[NODE_UPDATE] != "keep"


def _without(troubles: Collection[str], case: History) -> History:
    kept: list[Event] = []
    troubled = False
    for event in case.events:
        if isinstance(event, DisturbEvent):
            if event.how in troubles:
                continue
            troubled = True
        elif isinstance(event, RecoverEvent):
            if not troubled:
                continue
            troubled = False
        kept.append(event)
    return History(tuple(kept))


def _without_strays(case: History) -> History:
    return History(rewritten(case.events, lambda it: None if isinstance(it, MisreportEvent) else it))


@hooks.without_feature
def _undisturbed(found: Contents) -> History | None:
    troubled = any(isinstance(it, DisturbEvent) for it in found.events)
    return _without(CALLS + NEWS, History(found.events)) if troubled else None


@hooks.shrinks
def _fewer(found: Contents) -> Iterator[History]:
    events = found.events
    starts = [(at, it.how) for at, it in enumerate(events) if isinstance(it, DisturbEvent)]
    for at, how in starts if len(starts) > 1 else ():
        yield _without([how], History(events))
        yield _without((), History(events[:at] + events[at + 1 :]))


def _recovers(now: State, troubles: Collection[str]) -> LawResult:
    due = isinstance(now.event, RecoverEvent) and any(it in troubles for it in now.recovered)
    return nothing_overdue(now) if due else UNTESTED


@step_law(
    "recovers-from-calls",
    "On cpu=1, the call that starts t1 fails, and yet t1 or another task runs in the end.",
    promises_after(*CALLS),
    LAST,
    same_as=(partial(_without, CALLS), "when every call succeeds"),
    when="calm",
)
def _recovers_from_calls(now: State) -> LawResult:
    """A call that fails, hangs or is cut off by a crash leaves nothing charged twice, leaked or stuck."""
    return _recovers(now, CALLS)


@step_law(
    "recovers-from-news",
    "The news that t1 has ended is lost, and t2 starts once the system has listed its tasks again.",
    promises_after(*NEWS),
    LAST,
    same_as=(partial(_without, NEWS), "when the news comes in time"),
    when="calm",
)
def _recovers_from_news(now: State) -> LawResult:
    """News that is late, out of order, repeated or lost changes nothing once the system has caught up."""
    return _recovers(now, NEWS)


@step_law(
    "stray-news-changes-nothing",
    "Another worker says that t1 has ended, and t1 still holds its room.",
    declares("stray-news"),
    LAST,
    same_as=(_without_strays, "without the report from the wrong worker"),
)
def _stray_news(now: State) -> LawResult:
    """A report from a worker that does not run the task changes neither what is held nor what starts next."""
    return needless_eviction(now) if isinstance(now.event, MisreportEvent) else UNTESTED
