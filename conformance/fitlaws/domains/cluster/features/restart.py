"""Restarts, in which a system loses its memory and rebuilds it from what it stores."""

from collections.abc import Callable

from fitlaws.core.dialect import Choice
from fitlaws.core.law import LawResult, only_if
from fitlaws.core.registry import mutant, trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import needless_eviction
from fitlaws.domains.cluster.state import State, applies
from fitlaws_models import Allocator
from fitlaws_models.events import RestartEvent

RESTART = Choice("restart", bool, True)

trait("restart", "a restart", "decisive")
hooks.requires("restart", RESTART, "restarts")


@applies(RestartEvent, simple=True)
def _apply(state: State, event: RestartEvent) -> None:
    state.happened.add("restart")
    state.uneventful = True


@hooks.moves
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    used = history.dialect[RESTART] and history.source.feature("restart", 0.35)
    return [lambda: history.events.append(RestartEvent())] * 2 * used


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


@mutant("restart-forgets-claims", "a restart forgot what is held", "restart")
class RestartForgetsClaims(Allocator):
    def restart(self) -> None:
        self.free = {name: self.capacity(node) for name, node in self.nodes.items()}


@mutant("restart-counts-twice", "a restart charged each running task twice", "restart")
class RestartCountsTwice(Allocator):
    def restart(self) -> None:
        self.free = {name: self.room(node, self.tasks_on(name) * 2) for name, node in self.nodes.items()}


@mutant("restart-charges-ended-tasks", "a restart charged tasks that have ended", "restart")
class RestartChargesEndedTasks(Allocator):
    def restart(self) -> None:
        for name, node in self.nodes.items():
            self.free[name] = self.room(node, [task for task in self.tasks.values() if task.node == name])


@mutant("restart-claims-afresh", "a restart claimed devices afresh in its ledger alone", "restart")
class RestartClaimsAfresh(Allocator):
    def restart(self) -> None:
        for name, node in self.nodes.items():
            left = self.capacity(node)
            for task in self.tasks_on(name):
                left = self.consume(left, self.claim(self.demand(task), left) or task.assignment)
            self.free[name] = left


@mutant("restart-reassigns-devices", "a restart dealt out the devices anew", "restart")
class RestartReassignsDevices(Allocator):
    def restart(self) -> None:
        for name, node in self.nodes.items():
            self.free[name] = self.capacity(node)
            for task in self.tasks_on(name):
                self.start(task, node, self.claim(self.demand(task), self.usable(node)) or task.assignment)


@mutant("restart-drops-the-queue", "waiting tasks were not stored", "restart")
class RestartDropsTheQueue(Allocator):
    def restart(self) -> None:
        for task in self.waiting():
            self.finish(task.id)
        super().restart()
