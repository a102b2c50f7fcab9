"""A disturbance may be only the way to a fault: it changes the order of events, or restarts the system."""

from collections.abc import Iterator
from itertools import islice, permutations

from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.features.disturbances.declared import CALLS, NEWS
from fitlaws_models.events import BurstEvent, DisturbEvent, Event, RecoverEvent, RestartEvent

_MOST_ORDERS = 20


def _undisturbed(found: Contents) -> tuple[list[Event], list[int]]:
    """The events one by one, and the places of those during which the system lagged."""
    events: list[Event] = []
    lagging: list[int] = []
    troubled = False
    for event in found.events:
        if isinstance(event, DisturbEvent | RecoverEvent):
            troubled = isinstance(event, DisturbEvent)
            continue
        if troubled or isinstance(event, BurstEvent):
            lagging += range(len(events), len(events) + len(event.singles))
        events += event.singles
    return events, lagging


@hooks.stand_ins
def _with_a_restart(found: Contents) -> Iterator[History]:
    """Some systems answer a failed call, too, by starting afresh."""
    events, lagging = _undisturbed(found)
    spoilt = found.traits & {"crash", "lost-reply", "failed-call"}
    for at in [*lagging[:1], *(it + 1 for it in lagging)] if spoilt else ():
        yield History((*events[:at], RestartEvent(), *events[at:]))


@hooks.stand_ins
def _in_another_order(found: Contents) -> Iterator[History]:
    events, lagging = _undisturbed(found)
    moves = sorted(permutations(lagging, 2), key=lambda it: abs(it[0] - it[1]))
    for old, new in islice((it for it in moves if it[1] != it[0] - 1), _MOST_ORDERS):
        rest = events[:old] + events[old + 1 :]
        yield History((*rest[:new], events[old], *rest[new:]))


@hooks.otherwise_disturbed
def _with_another_trouble(found: Contents) -> Iterator[History]:
    """A slow call and late news both leave the system unaware for a while, so any trouble is tried."""
    events = found.events
    for at, event in enumerate(events):
        if isinstance(event, DisturbEvent):
            for how in (it for it in (*CALLS, *NEWS) if it != event.how):
                yield History((*events[:at], DisturbEvent(how), *events[at + 1 :]))
