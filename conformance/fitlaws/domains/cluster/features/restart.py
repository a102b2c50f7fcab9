"""Restarts, in which a system loses its memory and rebuilds it from what it stores."""

from collections.abc import Callable
from functools import partial
from typing import Final

from fitlaws.core.dialect import Choice
from fitlaws.core.law import LawResult, only_if
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import needless_eviction
from fitlaws.domains.cluster.state import State, applies
from fitlaws_models.events import RestartEvent

RESTART: Final = Choice("restart", bool, True)
_RESTART = RestartEvent()

trait("restart", "a restart", "decisive")
hooks.requires("restart", RESTART, "restarts")


@applies(RestartEvent, simple=True)
def _apply(state: State, event: RestartEvent) -> None:
    state.happened.add("restart")
    state.uneventful = True


@hooks.moves.only_if(RESTART)
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    if not history.source.feature("restart", 0.35):
        return []
    restart = partial(history.events.append, _RESTART)
    return [restart, restart]


def _without_restarts(case: History) -> History:
    return History(tuple(event for event in case.events if not isinstance(event, RestartEvent)))


@step_law(
    "restart-changes-nothing",
    "t1 holds gpu B before a restart and after it, so t2 gets A.",
    only_if(RESTART, "the dialect has no restart"),
    rank=LAST,
    same_as=(_without_restarts, "without the restart"),
    on=[RestartEvent],
)
def _restart_changes_nothing(now: State) -> LawResult:
    """A restart changes neither what is held nor what can be placed next."""
    return needless_eviction(now)
