"""Faults in removing nodes."""

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator, Node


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
