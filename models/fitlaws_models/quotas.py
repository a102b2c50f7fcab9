"""A tree of queues, whose limits bound what their tasks hold together."""

from __future__ import annotations

from collections.abc import Iterable

from fitlaws_models import events
from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Node, Queue, Task
from fitlaws_models.resources import Count, Reservation, Resources


class Quotas(Allocator):
    """`queues` are storage, and `used` is memory. A limit that is lowered evicts nobody."""

    def __init__(self) -> None:
        super().__init__()
        self.queues: dict[str, Queue] = {}
        self.used: dict[tuple[str, str], Count] = {}
        """By queue and kind."""

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.QuotasEvent):
            self.set_queues(event.queues)
        super().apply(event)

    def set_queues(self, queues: Iterable[Queue]) -> None:
        self.queues = {queue.id: queue for queue in queues}

    def path(self, task: Task) -> list[Queue]:
        """The task's queue, and those above it."""
        path, name = [], task.queue
        while name in self.queues:
            path.append(self.queues[name])
            name = path[-1].parent
        return path

    def usage(self, queue: Queue, kind: str) -> Count:
        return self.used.get((queue.id, kind), 0)

    def admits(self, task: Task, more: Reservation) -> bool:
        """May the task's queue use so much more?"""
        path = self.path(task)
        return all(
            self.permits(queue, kind, count) for queue in path for kind, count in more.items() if count
        )

    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        return kind not in queue.limit or self.usage(queue, kind) + count <= queue.limit[kind]

    def offer(self, node: Node, task: Task) -> Resources | None:
        return super().offer(node, task) if self.admits(task, self.demand(task)) else None

    def charge(self, task: Task) -> None:
        self.add_usage(self.path(task), self.demand(task), 1)

    def refund(self, task: Task) -> None:
        self.add_usage(self.path(task), self.demand(task), -1)

    def add_usage(self, queues: Iterable[Queue], amounts: Reservation, sign: int) -> None:
        for queue in queues:
            for kind, count in amounts.items():
                self.used[queue.id, kind] = self.usage(queue, kind) + sign * count

    def start(self, task: Task, node: Node, assignment: Resources) -> None:
        if not self.holds_resources(task):
            self.charge(task)
        super().start(task, node, assignment)

    def evict(self, task: Task) -> None:
        self.refund(task)
        super().evict(task)

    def finish(self, task_id: str) -> None:
        if self.holds_resources(task := self.tasks[task_id]):
            self.refund(task)
        super().finish(task_id)

    def resize(self, task_id: str, reservation: Reservation) -> None:
        old = self.tasks[task_id]
        growth = {kind: max(count - old.reservation.get(kind, 0), 0) for kind, count in reservation.items()}
        if not self.holds_resources(old):
            super().resize(task_id, reservation)
        elif self.admits(old, growth):
            super().resize(task_id, reservation)
            self.refund(old)
            self.charge(self.tasks[task_id])

    def restart(self) -> None:
        super().restart()
        self.used = {}
        for task in filter(self.holds_resources, self.tasks.values()):
            self.charge(task)
