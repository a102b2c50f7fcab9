"""Tasks that end, whether they run or wait, and news of an end that arrives twice."""

from collections.abc import Callable

from fitlaws.core.dialect import Choice
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import amount_in
from fitlaws.domains.cluster.choices import QUEUE
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import overdue
from fitlaws.domains.cluster.state import State, applies
from fitlaws_models.events import FinishEvent

FINISH = Choice("finish", bool, True)

trait("finish", "a task that finishes", "route")
trait("withdrawal", "a waiting task that is withdrawn", "route")
trait("finish-twice", "a task that finishes twice", "decisive")
hooks.requires("finish", FINISH, "ending tasks")


@applies(FinishEvent, simple=True)
def _apply(state: State, event: FinishEvent) -> None:
    state.happened.add("finish-twice" if state.task(event.task).id in state.ended else "finish")
    state.ended.add(event.task)


@hooks.moves
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    source, live = history.source, history.live
    if not (history.dialect[FINISH] and source.feature("finish", 0.75)):
        return []
    ended: list[str] = []

    def end(name: str) -> None:
        live.pop(name, None)
        ended.append(name)
        history.events.append(FinishEvent(name))

    def finish() -> None:
        if live:
            end(source.pick(list(live)))

    def finish_again() -> None:
        history.events.append(FinishEvent(source.pick(ended))) if ended else finish()

    def empty_and_refill() -> None:
        """End all work, ask for each node whole, and then for a little more than there is."""
        for name in source.sample(list(live), len(live)):
            end(name)
        kinds, least = history.options.kinds, history.least()
        wholes = [{kind: plan.usable(kind) for kind in kinds if plan.usable(kind)} for plan in history.nodes]
        for request in sorted(filter(None, wholes), key=lambda whole: -sum(whole.values())):
            history.add_task(least | request)
        if source.chance(0.5):
            history.add_task(least | {(kind := source.pick(kinds)): kind.bounded(1)})

    history.changes += [finish] * 2
    history.ending = empty_and_refill
    return [finish] * 2 + [finish_again] * 2 * source.feature("finish-twice", 0.25)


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
    for name, node in overdue(now) if now.pending else ():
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
