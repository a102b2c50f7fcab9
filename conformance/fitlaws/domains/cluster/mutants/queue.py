"""Faults in how a scheduler serves its queue."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator, Node, Task
from fitlaws_models.resources import Resources


@mutant("first-node-only", "only the first node were tried", "queue")
class FirstNodeOnly(Allocator):
    def candidates(self, task: Task) -> Iterable[Node]:
        return list(self.nodes.values())[:1]


@mutant("head-blocks-the-queue", "a task that does not fit blocked those behind it", "queue")
class HeadBlocksTheQueue(Allocator):
    def schedule(self) -> None:
        while (waiting := self.waiting()) and self.place(waiting[0]):
            pass


@mutant(
    "blocked-tasks-hoard", "a blocked task kept the kinds that it is not short of from later ones", "queue"
)
class BlockedTasksHoard(Allocator):
    def offer(self, node: Node, task: Task) -> Resources | None:
        left = self.usable(node)
        for other in takewhile(lambda it: it.id != task.id, self.waiting()):
            spare = {kind: it for kind, it in self.demand(other).items() if self.covers(left.get(kind), it)}
            left = self.consume(left, spare)
        return super().offer(node, task) if self.claim(self.demand(task), left) is not None else None


@mutant("one-start-per-event", "an event woke only one waiting task", "queue")
class OneStartPerEvent(Allocator):
    def waiting(self) -> list[Task]:
        def fits(task: Task) -> bool:
            return any(self.offer(node, task) is not None for node in self.candidates(task))

        return list(filter(fits, super().waiting()))[:1]
