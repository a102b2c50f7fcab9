"""Faults in node updates."""

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator, Node, Task


@mutant("update-resets-the-ledger", "a node update forgot what is held there", "node change")
class UpdateResetsTheLedger(Allocator):
    def set_node(self, node: Node) -> None:
        super().set_node(node)
        self.free[node.id] = self.capacity(node)


@mutant("update-misses-the-ledger", "a node update did not reach the free amounts", "node change")
class UpdateMissesTheLedger(Allocator):
    def set_node(self, node: Node) -> None:
        before = self.free.get(node.id)
        super().set_node(node)
        if before is not None:
            self.free[node.id] = before


@mutant("update-evicts-all", "any node update evicted all its tasks for good", "node change")
class UpdateEvictsAll(Allocator):
    def set_node(self, node: Node) -> None:
        for task in self.tasks_on(node.id):
            self.finish(task.id)
        super().set_node(node)


@mutant("evicted-task-lost", "an evicted task never returned to the queue", "node change")
class EvictedTaskLost(Allocator):
    def evict(self, task: Task) -> None:
        super().evict(task)
        self.finish(task.id)


@mutant("evicted-task-still-charged", "an evicted task's resources were never given back", "ledger drift")
class EvictedTaskStillCharged(Allocator):
    def set_node(self, node: Node) -> None:
        before = self.tasks_on(node.id)
        super().set_node(node)
        self.free[node.id] = self.room(node, before)
