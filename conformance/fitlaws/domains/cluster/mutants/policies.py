"""The reference with other choices that are just as right. No law may object to any of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from fitlaws_models import Allocator, Enforcer, Node, Task
from fitlaws_models.resources import Amount, Count, Resources, count_of, ids_of


def _bulk(resources: Resources) -> Count:
    return sum(count_of(amount) + len(ids_of(amount)) for amount in resources.values())


class NewestStay(Enforcer):
    def in_turn(self, tasks: Sequence[Task]) -> Sequence[Task]:
        return tasks[::-1]


class LargestStay(Enforcer):
    def in_turn(self, tasks: Sequence[Task]) -> Sequence[Task]:
        return sorted(tasks, key=lambda task: -_bulk(task.assignment))


class SmallestStay(Enforcer):
    def in_turn(self, tasks: Sequence[Task]) -> Sequence[Task]:
        return sorted(tasks, key=lambda task: _bulk(task.assignment))


class BestFit(SmallestStay, Allocator):
    """The fullest node first, and the largest task."""

    def candidates(self, task: Task) -> Iterable[Node]:
        return sorted(self.nodes.values(), key=lambda node: _bulk(self.free[node.id]))

    def waiting(self) -> list[Task]:
        return sorted(super().waiting(), key=lambda task: -_bulk(self.demand(task)))


class Spread(NewestStay, Allocator):
    """The node with the fewest tasks first, the newest task, and the last devices."""

    def candidates(self, task: Task) -> Iterable[Node]:
        return sorted(self.nodes.values(), key=lambda node: len(self.tasks_on(node.id)))

    def waiting(self) -> list[Task]:
        return super().waiting()[::-1]

    def select(self, have: Amount | None, count: Count) -> Amount | None:
        return super().select(ids_of(have)[::-1] or have, count)


ENFORCERS: dict[str, tuple[type, ...]] = {
    "reference": (),
    "newest stay": (NewestStay,),
    "largest stay": (LargestStay,),
    "smallest stay": (SmallestStay,),
}
ALLOCATORS: dict[str, tuple[type, ...]] = {"first fit": (), "best fit": (BestFit,), "spread": (Spread,)}
