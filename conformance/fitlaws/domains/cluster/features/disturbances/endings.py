"""Tasks that fail, and tasks that are cancelled. One that runs then holds its resources until it ends."""

from collections.abc import Iterator

from fitlaws.core.law import UNTESTED, LawResult, Violation
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import Contents, rewritten
from fitlaws.domains.cluster.features.disturbances.declared import declares, promises_after
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import had_to_go, nothing_overdue
from fitlaws.domains.cluster.state import State, applies
from fitlaws_models.events import CancelEvent, FailEvent, FinishEvent, Observation


@applies(FailEvent)
def _fail(state: State, event: FailEvent) -> None:
    state.happened.update(["fail", *["finish-twice"] * (state.task(event.task).id in state.ended)])
    state.ended.add(event.task)


@applies(CancelEvent)
def _cancel(state: State, event: CancelEvent) -> None:
    state.happened.add("cancel")
    if state.task(event.task).id not in state.ended:
        state.stopping.add(event.task)


@hooks.observes
def _stopped(now: State, seen: Observation) -> None:
    """One that has just left its place is kept for this step, so that its leaving is judged."""
    for name in list(now.stopping):
        if not (now.troubles or name in now.before or name in now.running or name in now.pending):
            now.drop(name)
        if name in now.ended:
            now.stopping.remove(name)


def _ending_well(case: History) -> History:
    return History(rewritten(case.events, lambda it: FinishEvent(it.task) if type(it) is FailEvent else it))


@hooks.without_feature
def _no_failures(found: Contents) -> History | None:
    return _ending_well(History(found.events)) if found.events and "fail" in found.traits else None


@hooks.without_feature
def _no_cancelling(found: Contents) -> History | None:
    if not (found.events and "cancel" in found.traits):
        return None
    return History(rewritten(found.events, lambda it: None if isinstance(it, CancelEvent) else it))


@hooks.shrinks
def _stopping_at_once(found: Contents) -> Iterator[History]:
    if found.events and "cancel" in found.traits:
        yield History(
            rewritten(found.events, lambda it: FinishEvent(it.task) if isinstance(it, CancelEvent) else it)
        )


@step_law(
    "cancelled-task-stops",
    "A task that is cancelled while it waits does not start when room comes free.",
    declares("cancel"),
    when="always",
)
def _cancelled_task_stops(now: State) -> LawResult:
    """Once the system knows that a task is cancelled, the task neither waits nor starts."""
    for name in sorted(now.stopping):
        if name in now.placed and not now.lags:
            return Violation("cancelled-task-starts", f"{name} started, but was cancelled", "no start")
        if name in now.pending and not now.troubles:
            return Violation("cancelled-task-waits", f"{name} waits, but was cancelled", "not listed")
    return None if now.stopping or isinstance(now.event, CancelEvent) else UNTESTED


@step_law(
    "stopping-task-holds",
    "On cpu=1, t1 is cancelled, and t2 waits until t1 has stopped.",
    declares("cancel"),
    when="always",
)
def _stopping_task_holds(now: State) -> LawResult:
    """A cancelled task counts as running until it has stopped."""
    for name in (it for it in now.evicted if it in now.stopping and not had_to_go(now, it)):
        detail = f"{name} no longer counts on {now.before[name].node}, but has not stopped yet"
        return Violation("let-go-early", detail, f"{name} runs")
    return UNTESTED if now.stopping.isdisjoint(now.running) else None


@step_law(
    "failed-task-releases",
    "On cpu=1, t1 fails, and t2 starts.",
    promises_after("fail"),
    LAST,
    same_as=(_ending_well, "when the task ends well"),
    when="calm",
)
def _failed_task_releases(now: State) -> LawResult:
    """A task that fails gives back what it held, just as one that ends well."""
    return nothing_overdue(now) if isinstance(now.event, FailEvent) else UNTESTED
