"""Nodes that leave the cluster, and may return."""

from collections.abc import Callable
from functools import partial

from attrs import evolve

from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import NODE_REMOVE
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models.events import RemoveEvent

trait("node-removal", "a node that is removed", "route")
hooks.requires("node-removal", lambda dialect: dialect[NODE_REMOVE] != "unsupported", "node removal")
hooks.requires("node-returns", lambda dialect: dialect[NODE_REMOVE] != "keep", "nodes that return")
hooks.justifies_eviction(lambda now, task: now.before[task.id].node not in now.nodes)


@applies(RemoveEvent, simple=True)
def _apply(state: State, event: RemoveEvent) -> None:
    if not (node := state.nodes.pop(event.node, None)):
        raise Invalid("node", f"{event.node!r} is not in the cluster at this point")
    if state.lags:
        state.outdate(node)
        state.outdate(evolve(node, availability="drain"))  # Should it return, this explains its evictions.
    state.happened.add("node-removal")


def _remove(history: HistoryBuilder) -> None:
    if history.nodes:
        history.removed.append(plan := history.nodes.pop(history.source.below(len(history.nodes))))
        history.events.append(RemoveEvent(plan.id))


@hooks.moves.only_if(lambda dialect: dialect[NODE_REMOVE] != "unsupported")
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    if not history.source.feature("node-removal", 0.15):
        return []
    history.changes.append(remove := partial(_remove, history))
    return [remove, history.add_node]
