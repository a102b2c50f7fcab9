"""Nodes that are described anew: larger, smaller, otherwise different, or just as they were."""

from collections.abc import Callable, Iterator
from functools import partial

from fitlaws.core.dialect import Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.arithmetic import exclusion, misfit, normalised, overload, usable
from fitlaws.domains.cluster.cases import History
from fitlaws.domains.cluster.choices import NODE_UPDATE
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import LAST, step_law
from fitlaws.domains.cluster.history.progress import needless_eviction
from fitlaws.domains.cluster.nodes import NodePlan
from fitlaws.domains.cluster.options import Kind
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node, Task
from fitlaws_models.events import NodeEvent

_NO_DIALECT = Dialect()

trait("node-update", "a node update", "route")
trait("node-grows", "a node that grows", "route")
trait("node-shrinks", "a node that shrinks", "route")
hooks.requires("node-update", lambda dialect: dialect[NODE_UPDATE] != "unsupported", "node updates")


@hooks.traits
def _traits(found: Contents) -> Iterator[str]:
    for old, new in found.state.updates if found.events else ():
        yield "node-update"
        for name, one, other in (("node-grows", new, old), ("node-shrinks", old, new)) if old != new else ():
            if misfit([normalised(usable(one))], usable(other), _NO_DIALECT):
                yield name


def had_to_shed(now: State, node_id: str) -> bool:
    """Might the node have had to evict one of the tasks that it had before this step?"""
    if (node := now.nodes.get(node_id)) is None or now.dialect[NODE_UPDATE] == "keep":
        return False
    were = {name: it for name, it in now.before.items() if it.node == node_id and name not in now.ended}
    return bool(overload(node, [now.holding(*it) for it in were.items()], now.dialect))


@hooks.justifies_eviction
def _no_longer_fits(now: State, task: Task) -> object:
    place, dialect = now.before[task.id], now.dialect
    if (node := now.nodes.get(place.node)) is None or dialect[NODE_UPDATE] == "keep":
        return False
    held = [*now.held_on(node, but=now.placed), now.holding(task.id, place)]
    return exclusion(node, task, dialect) or overload(node, held, dialect)


def _repeat(history: HistoryBuilder) -> None:
    if plan := history.some_node():
        history.describe(plan)


def _in_use(history: HistoryBuilder, plan: NodePlan, kind: Kind) -> int:
    return plan.usable(kind) - history.left(plan, kind)


def _change(history: HistoryBuilder, plan: NodePlan) -> None:
    plan.change(partial(_in_use, history, plan))
    history.describe(plan)


def _update(history: HistoryBuilder) -> None:
    if plan := history.some_node():
        _change(history, plan)


@hooks.moves.only_if(lambda dialect: dialect[NODE_UPDATE] != "unsupported")
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    source = history.source
    if not source.feature("node-update", 0.55):
        return []
    repeat = partial(_repeat, history)
    if not (source.feature("node-shrinks", 0.6) or source.feature("node-grows", 0.6) or history.extras):
        return [repeat]
    update = partial(_update, history)
    history.changes += [update, update]
    history.update_node = partial(_change, history)
    return [repeat, update, update, update]


@hooks.shrinks
def _described_once(found: Contents) -> Iterator[History]:
    """An update may only be there to reach a size that could have been given at once."""
    events, firsts = found.events, dict[str, int]()
    for last, event in enumerate(events):
        if isinstance(event, NodeEvent) and (first := firsts.setdefault(event.node.id, last)) < last:
            yield History((*events[:first], event, *events[first + 1 : last], *events[last + 1 :]))
            yield History((*events[:first], event, *events[first + 1 :]))
            yield History((*events[:last], events[first], *events[last + 1 :]))


@step_law(
    "survivors-fit",
    "When a node loses gpu A, the holder of A goes.",
    only_if(lambda dialect: dialect[NODE_UPDATE] == "evict", "the dialect does not promise evictions"),
    when="always",
    on=[NodeEvent, "disturbance"],
)
def _survivors_fit(now: State) -> LawResult:
    """The tasks that stay on a changed node fit it, and it meets their constraints."""
    if now.lags:
        results = [_fit(now, it, []) for it in _changed_meanwhile(now)]
        return next(filter(None, results), None if None in results else UNTESTED)
    return _fit(now, now.event.node, now.placed) if isinstance(now.event, NodeEvent) else UNTESTED


def _changed_meanwhile(now: State) -> Iterator[Node]:
    """A node that is as it was may seem never to have changed, and may have been over its capacity before."""
    forced = not now.happened.isdisjoint(("bound", "resize"))
    for name, earlier in () if now.troubles else now.outdated.items():
        node = now.nodes.get(name)
        if node and not (name in now.crowded or now.granted_earlier or (forced and node == earlier[0])):
            yield node


def _fit(now: State, node: Node, newcomers: list[str]) -> LawResult:
    if node.availability != "active" or not (now.running or now.evicted):
        return UNTESTED
    others = [*newcomers, *now.stopping]  # To evict is to tell a task to stop.
    survivors = [name for name in now.on(node) if name not in others]
    if survivors and (reason := overload(node, now.held_on(node, but=others), now.dialect)):
        return Violation(reason[0], f"{node.id} kept {', '.join(survivors)}, but {reason[1]}", "an eviction")
    for name in survivors:
        if reason := exclusion(node, now.tasks[name], now.dialect):
            return Violation(reason[0], f"{node.id} kept {name}, but {reason[1]}", f"{name} is evicted")
    return None if survivors or now.evicted else UNTESTED


def _without_repeats(case: History) -> History:
    state, kept = State(_NO_DIALECT), []
    for event in case.events:
        if state.troubles or not (
            isinstance(event, NodeEvent) and state.nodes.get(event.node.id) == event.node
        ):
            state.apply(event)
            kept.append(event)
    return History(tuple(kept))


@step_law(
    "no-op-update-changes-nothing",
    "A full node is still full after its heartbeat.",
    only_if(lambda dialect: dialect[NODE_UPDATE] != "unsupported", "nodes never change in this dialect"),
    rank=LAST,
    same_as=(_without_repeats, "without the repeated node"),
    on=[NodeEvent],
)
def _no_op_changes_nothing(now: State) -> LawResult:
    """Describing a node again as it was changes neither what is held nor what can be placed next."""
    return needless_eviction(now) if now.uneventful else UNTESTED
