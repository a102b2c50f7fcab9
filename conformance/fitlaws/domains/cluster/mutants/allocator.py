"""Faults in how a scheduler follows its nodes, serves its queue and resizes tasks."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import evolve

from fitlaws.core.mutant import mutant
from fitlaws_models import Allocator, Node, Task
from fitlaws_models.resources import Reservation, Resources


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


@mutant("drain-only-pauses", "a draining node kept its tasks", "node change")
class DrainOnlyPauses(Allocator):
    def victims(self, node: Node) -> list[str]:
        return self.enforce(node, self.tasks_on(node.id))


@mutant("first-node-only", "only the first node were tried", "queue")
class FirstNodeOnly(Allocator):
    def candidates(self, task: Task) -> Iterable[Node]:
        return list(self.nodes.values())[:1]


@mutant("head-blocks-the-queue", "a task that does not fit blocked those behind it", "queue")
class HeadBlocksTheQueue(Allocator):
    def schedule(self) -> None:
        for task in self.waiting():
            offers = ((node, self.offer(node, task)) for node in self.candidates(task))
            node, assignment = next((it for it in offers if it[1] is not None), (None, None))
            if node is None or assignment is None:
                return
            self.start(task, node, assignment)


@mutant("one-start-per-event", "an event woke only one waiting task", "queue")
class OneStartPerEvent(Allocator):
    def waiting(self) -> list[Task]:
        def fits(task: Task) -> bool:
            return any(self.offer(node, task) is not None for node in self.candidates(task))

        return list(filter(fits, super().waiting()))[:1]


@mutant("unhealthy-devices-given", "unhealthy devices were handed out", "device identity")
class UnhealthyDevicesGiven(Allocator):
    def usable(self, node: Node) -> Resources:
        return self.free[node.id]


@mutant("one-unhealthy-spoils-the-group", "one unhealthy device took its whole kind out", "device identity")
class OneUnhealthySpoilsTheGroup(Allocator):
    def usable(self, node: Node) -> Resources:
        return {kind: have for kind, have in super().usable(node).items() if kind not in node.unhealthy}


@mutant("resize-unchecked", "a task could grow without a check", "resizing")
class ResizeUnchecked(Allocator):
    def resize(self, task_id: str, reservation: Reservation) -> None:
        super().resize(task_id, reservation)
        task = self.tasks[task_id]
        if task.node is not None:
            self.tasks[task_id] = evolve(task, reservation=reservation, assignment=reservation)


@mutant("resize-misses-the-ledger", "a resize did not reach the free amounts", "resizing")
class ResizeMissesTheLedger(Allocator):
    def resize(self, task_id: str, reservation: Reservation) -> None:
        free = dict(self.free)
        super().resize(task_id, reservation)
        self.free = free


@mutant("resize-counts-the-old-size", "a task's new size had to fit beside its old one", "resizing")
class ResizeCountsTheOldSize(Allocator):
    def resize(self, task_id: str, reservation: Reservation) -> None:
        node = self.tasks[task_id].node
        if node is None or self.has_resource(reservation, self.free[node]):
            super().resize(task_id, reservation)
