"""Faults in resizing."""

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator
from fitlaws_models.resources import Reservation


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
