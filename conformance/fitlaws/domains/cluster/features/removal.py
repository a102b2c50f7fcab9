"""Nodes that leave the cluster, and may return."""

from collections.abc import Callable

from attrs import evolve

from fitlaws.core.registry import mutant, trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import NODE_REMOVE
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.state import State, applies
from fitlaws.errors import Invalid
from fitlaws_models import Allocator, Node
from fitlaws_models.events import RemoveEvent

trait("node-removal", "a node that is removed", "route")
hooks.requires("node-removal", lambda dialect: dialect[NODE_REMOVE] != "unsupported", "node removal")
hooks.requires("node-returns", lambda dialect: dialect[NODE_REMOVE] != "keep", "nodes that return")
hooks.justifies_eviction(lambda now, task: now.before[task.id].node not in now.nodes)


@applies(RemoveEvent, simple=True)
def _apply(state: State, event: RemoveEvent) -> None:
    if not (node := state.nodes.pop(event.node, None)):
        raise Invalid("node", f"{event.node!r} is not in the cluster at this point")
    state.outdate(node)
    state.outdate(evolve(node, availability="drain"))  # Should it return, this still explains its evictions.
    state.happened.add("node-removal")


@hooks.moves
def _moves(history: HistoryBuilder) -> list[Callable[[], None]]:
    if history.dialect[NODE_REMOVE] == "unsupported" or not history.source.feature("node-removal", 0.15):
        return []

    def remove() -> None:
        if history.nodes:
            history.removed.append(plan := history.nodes.pop(history.source.below(len(history.nodes))))
            history.events.append(RemoveEvent(plan.id))

    history.changes.append(remove)
    return [remove, history.add_node]


@mutant("removal-leaves-tasks", "tasks ran on after their node was removed", "node change")
class RemovalLeavesTasks(Allocator):
    def remove_node(self, node_id: str) -> None:
        del self.nodes[node_id]


@mutant("returning-node-keeps-its-ledger", "a node that returns got its old ledger back", "node change")
class ReturningNodeKeepsItsLedger(Allocator):
    def remove_node(self, node_id: str) -> None:
        free = self.free[node_id]
        super().remove_node(node_id)
        self.free[node_id] = free

    def set_node(self, node: Node) -> None:
        stale = None if node.id in self.nodes else self.free.get(node.id)
        super().set_node(node)
        if stale is not None:
            self.free[node.id] = stale
