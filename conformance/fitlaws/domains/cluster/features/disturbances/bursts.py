"""Several events with one observation. The system may act after any of them, or only after the last."""

from collections.abc import Iterator

from fitlaws.core.law import UNTESTED, LawResult
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import Contents, at_once
from fitlaws.domains.cluster.features.disturbances.declared import promises_after
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import nothing_overdue
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models.events import (
    BurstEvent,
    CancelEvent,
    Event,
    FinishEvent,
    MisreportEvent,
    NodeEvent,
    RemoveEvent,
    SubmitEvent,
)

MAY_RUSH = NodeEvent | RemoveEvent | SubmitEvent | FinishEvent | CancelEvent | MisreportEvent


@applies(BurstEvent)
def _apply(state: State, burst: BurstEvent) -> None:
    if len(burst.events) < 2:
        raise Invalid("events", "a burst needs two events or more")
    for at, event in enumerate(burst.events):
        try:
            if not isinstance(event, MAY_RUSH):
                raise Invalid("", f"a {event.tag} event cannot be part of a burst")
            state.apply(event)
        except Invalid as error:
            raise error.inside(f"events[{at}]") from None
    state.happened.add("burst")
    state.requeued.update(task.id for task in burst.submitted)  # They may queue in any order.


def _one_by_one(case: History) -> History:
    return History(tuple(it for event in case.events for it in event.singles))


@hooks.without_feature
def _without_bursts(found: Contents) -> History | None:
    return _one_by_one(History(found.events)) if found.events and "burst" in found.traits else None


@hooks.shrinks
def _shorter(found: Contents) -> Iterator[History]:
    for step, burst in enumerate(found.events):
        inner = burst.events if isinstance(burst, BurstEvent) else ()
        drafts: list[tuple[Event, ...]] = [at_once(inner[:at] + inner[at + 1 :]) for at in range(len(inner))]
        drafts += [at_once(inner[:at]) + at_once(inner[at:]) for at in range(1, len(inner))]
        yield from (History(found.events[:step] + it + found.events[step + 1 :]) for it in drafts)


@step_law(
    "burst-settles",
    "On cpu=1, t1 is submitted and withdrawn at once, and then t2 starts.",
    promises_after("burst"),
    LAST,
    same_as=(_one_by_one, "when the events come one by one"),
    when="calm",
)
def _settles(now: State) -> LawResult:
    """A burst leaves the system as lawful as its events would one by one."""
    return nothing_overdue(now) if isinstance(now.event, BurstEvent) else UNTESTED
