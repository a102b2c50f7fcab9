"""Tasks that end, whether they run or wait, and news of an end that arrives twice."""

from collections.abc import Callable
from functools import partial
from typing import Final

from fitlaws.core.dialect import Choice
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks, makers
from fitlaws.domains.cluster.arithmetic import amount_in
from fitlaws.domains.cluster.choices import QUEUE
from fitlaws.domains.cluster.history.generate import HistoryBuilder, Request
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import overdue
from fitlaws.domains.cluster.state import State, applies
from fitlaws_models.events import FinishEvent

FINISH: Final = Choice("finish", bool, True)

trait("finish", "a task that finishes", "route")
trait("withdrawal", "a waiting task that is withdrawn", "route")
trait("finish-twice", "a task that finishes twice", "decisive")
hooks.requires("finish", FINISH, "ending tasks")


@applies(FinishEvent, simple=True)
def _apply(state: State, event: FinishEvent) -> None:
    state.happened.add("finish-twice" if state.task(event.task).id in state.ended else "finish")
    state.ended.add(event.task)


def _end(history: HistoryBuilder, name: str) -> None:
    del history.live[name]
    history.finished.append(name)
    history.events.append(makers.finish_event(name))


def _finish(history: HistoryBuilder) -> None:
    if history.live:
        _end(history, history.source.pick(list(history.live)))


def _finish_again(history: HistoryBuilder) -> None:
    if history.finished:
        history.events.append(makers.finish_event(history.source.pick(history.finished)))
    else:
        _finish(history)


def _largest_first(request: Request) -> int:
    return -sum(request.values())


def _empty_and_refill(history: HistoryBuilder) -> None:
    """End all work, ask for each node whole, and then for a little more than there is."""
    source, kinds, least = history.source, history.options.kinds, history.least()
    for name in source.sample(list(history.live), len(history.live)):
        _end(history, name)
    wholes = [{kind: steps for kind in kinds if (steps := plan.usable(kind))} for plan in history.nodes]
    for request in sorted(wholes, key=_largest_first) if len(wholes) > 1 else wholes:
        if request:
            history.add_task(least | request if least else request)
    if source.chance(0.5):
        history.add_task(least | {(kind := source.pick(kinds)): kind.bounded(1)})


@hooks.moves.only_if(FINISH)
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    if not history.source.feature("finish", 0.75):
        return []
    finish = partial(_finish, history)
    history.changes += [finish, finish]
    history.ending = partial(_empty_and_refill, history)
    if not history.source.feature("finish-twice", 0.25):
        return [finish, finish]
    again = partial(_finish_again, history)
    return [finish, finish, again, again]


@step_law(
    "capacity-returns",
    "After 0.1 and 0.2 have come and gone on cpu=1, cpu=1 starts.",
    only_if(lambda it: it[FINISH] and it[QUEUE] != "none", "tasks never end, or the queue promises nothing"),
    rank=LAST,
    when="calm",
    on=["start", "wait"],
)
def _capacity_returns(now: State) -> LawResult:
    """When all work on a node has ended, its whole capacity can be reserved again."""
    if not (used := now.used_nodes):
        return UNTESTED
    for name, node in overdue(now):
        if node.id in used and not now.on(node):
            detail = f"{name} waits, though all work on {node.id} has ended and it has room"
            return Violation("capacity-lost", detail, f"{name} runs")
    for name in now.placed:
        if (home := now.running[name].node) in used and home in now.nodes:
            whole = now.load(now.nodes[home]).offered()
            for kind, amount in now.demands[name].items():
                if amount and amount == amount_in(whole, kind, now.dialect):
                    return None
    return UNTESTED
