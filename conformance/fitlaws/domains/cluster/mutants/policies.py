"""The reference with other choices that are just as right. No law may object to any of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from fitlaws_models import Allocator, Enforcer, Gang, Node, Scheduler, Task, events
from fitlaws_models.disturbances import Bursts, Calls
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


class Eager(Bursts):
    """Schedules between the events of a burst."""

    def take_batch(self, batch: Sequence[events.Event]) -> None:
        for event in batch:
            self.apply(event)
            self.schedule()


class Patient(Calls):
    """Late news holds back submissions and cancellations too, and a failed call is repeated only later."""

    def __init__(self) -> None:
        super().__init__()
        self.backlog: list[events.Event] | None = None
        self.parked: list[str] = []

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.RecoverEvent):
            backlog, self.backlog = self.backlog or [], None
            for each in (it for held in backlog for it in held.singles):
                super().apply(each)
                self.schedule()
            self.parked = []
        if event == events.DisturbEvent("late-news"):
            self.backlog = []
        elif self.backlog is None or isinstance(event, events.DisturbEvent | events.RestartEvent):
            super().apply(event)
        else:
            self.backlog.append(event)

    def call_failed(self, task: Task) -> None:
        super().call_failed(task)
        self.parked.append(task.id)

    def waiting(self) -> list[Task]:
        return [task for task in super().waiting() if task.id not in self.parked]


class LeastUsedFirst(BestFit, Scheduler):
    """The queue that uses least, the fewest victims, the largest member of a gang, and the fullest device."""

    def waiting(self) -> list[Task]:
        return sorted(
            super().waiting(),
            key=lambda task: sum(it for (queue, _), it in self.used.items() if queue == task.queue),
        )

    def cost(self, victims: Sequence[Task]) -> tuple[Count, ...]:
        return (*super().cost(victims), len(victims))

    def members(self, gang: Gang, state: str) -> list[Task]:
        return sorted(super().members(gang, state), key=lambda task: -_bulk(self.demand(task)))

    def devices_for(self, node: Node, kind: str, part: Count) -> list[str]:
        return sorted(super().devices_for(node, kind, part), key=lambda it: -self.load(node, kind, it))


class AllOrNothing(Spread, Scheduler):
    """A gang goes whole when one member must. The least important start first, and on the emptiest device."""

    def evict(self, task: Task) -> None:
        if self.holds_resources(self.tasks[task.id]):
            super().evict(task)
        for other in self.members(self.gangs[task.id], "running") if task.id in self.gangs else ():
            self.release(other)
            super().evict(other)

    def cost(self, victims: Sequence[Task]) -> tuple[Count, ...]:
        return (*super().cost(victims), sum(_bulk(it.assignment) for it in victims))

    def members(self, gang: Gang, state: str) -> list[Task]:
        return super().members(gang, state)[::-1]

    def devices_for(self, node: Node, kind: str, part: Count) -> list[str]:
        return sorted(super().devices_for(node, kind, part), key=lambda it: self.load(node, kind, it))


ENFORCERS: dict[str, tuple[type, ...]] = {
    "reference": (),
    "newest stay": (NewestStay,),
    "largest stay": (LargestStay,),
    "smallest stay": (SmallestStay,),
}
ALLOCATORS: dict[str, tuple[type, ...]] = {
    "first fit": (),
    "best fit": (BestFit,),
    "spread": (Spread,),
    "least used first": (Eager, LeastUsedFirst),
    "all or nothing": (Patient, AllOrNothing),
}
