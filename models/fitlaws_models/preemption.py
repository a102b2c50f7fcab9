"""Preemption: evicting tasks of lower priority, and taking back what a queue has lent."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from fitlaws_models import events
from fitlaws_models.cluster import Node, Task
from fitlaws_models.gangs import Gangs
from fitlaws_models.quotas import Quotas
from fitlaws_models.resources import Count, ids_of

RESTLESS = 10
"""A system that has preempted one task this often after one event is taken never to come to rest."""


def restless(preempted: Sequence[str]) -> bool:
    return any(preempted.count(name) >= RESTLESS for name in preempted)


class Preemption(Quotas, Gangs):
    """Victims all come from the preemptor's node. Members of gangs neither preempt nor are preempted."""

    def __init__(self) -> None:
        super().__init__()
        self.preempted: list[str] = []

    def handle(self, event: events.Event) -> events.Observation:
        self.preempted = []
        seen = super().handle(event)
        return evolve(seen, preempted=tuple(self.preempted)) if self.preempted else seen

    def schedule(self) -> None:
        """A victim may fit elsewhere. After a start, a gang may pack otherwise, and a queue may borrow."""
        while True:
            waiting, preempted = self.waiting(), len(self.preempted)
            super().schedule()
            changed = len(self.preempted) > preempted or (
                (self.gangs or self.queues) and self.waiting() != waiting
            )
            if not changed or self.is_restless():
                return

    def is_restless(self) -> bool:
        return restless(self.preempted)

    def waiting(self) -> list[Task]:
        return sorted(super().waiting(), key=lambda task: -task.priority)

    def place(self, task: Task) -> bool:
        return super().place(task) or (self.may_preempt(task) and self.preempt_for(task))

    def may_preempt(self, task: Task) -> bool:
        return bool(task.priority or task.queue) and task.id not in self.gangs

    def preempt_for(self, task: Task) -> bool:
        for reclaiming in (False, True) if self.may_reclaim(task) else (False,):
            plans = [(node, self.plan(node, task, reclaiming)) for node in self.candidates(task)]
            if found := [(node, victims) for node, victims in plans if victims]:
                self.carry_out(task, *min(found, key=lambda plan: self.cost(plan[1])))
                return True
        return False

    def cost(self, victims: Sequence[Task]) -> tuple[Count, ...]:
        """The most important victim decides. Any way of breaking ties is right."""
        return (max(victim.priority for victim in victims),)

    def carry_out(self, task: Task, node: Node, victims: Sequence[Task]) -> None:
        for victim in victims:
            self.preempt(victim)
        if (assignment := self.offer(node, task)) is not None:
            self.start(task, node, assignment)

    def preempt(self, victim: Task) -> None:
        self.release(victim)
        self.evict(victim)
        self.preempted.append(victim.id)

    def plan(self, node: Node, task: Task, reclaiming: bool) -> list[Task]:
        """Victims that make room for the task, none of which could be spared; or none."""
        others = [it for it in self.in_turn(self.tasks_on(node.id)) if it.id not in self.gangs]
        lower = [it for it in others if self.outranks(task, it)]
        rest = [it for it in others if reclaiming and it not in lower and self.may_take_from(task, it)]
        return self.reprieve(node, task, self.with_borrowers(node, task, lower, rest))

    def with_borrowers(self, node: Node, task: Task, victims: list[Task], rest: list[Task]) -> list[Task]:
        """The victims, with such of the rest as make room and leave every queue its guarantee; or none."""
        rest = [it for it in rest if self.leaves_guarantees(task, [*victims, it])]
        if not (victims or rest) or not self.makes_room(node, task, victims + rest):
            return []
        if self.leaves_guarantees(task, victims + rest):
            return victims + rest
        first, *others = rest
        if found := self.with_borrowers(node, task, [*victims, first], others):
            return found
        # No way with the first makes room, so none does with one like it in its place.
        tried = self.frees(node, first)
        unlike = [it for it in others if self.frees(node, it) != tried]
        return self.with_borrowers(node, task, victims, unlike)

    def frees(self, node: Node, task: Task) -> tuple[object, ...]:
        """What evicting the task gives back. One whole, healthy device is as good as another."""
        demand, held = self.demand(task), self.consume(task.assignment, node.unhealthy)
        whole = {kind for kind, count in demand.items() if count >= 1 and kind not in task.device_memory}
        amounts = {kind: (len(ids_of(it)) or it) if kind in whole else it for kind, it in held.items()}
        return task.queue, demand, task.device_memory, amounts

    def reprieve(self, node: Node, task: Task, victims: list[Task]) -> list[Task]:
        """Spare each that can be spared, the most important first."""
        for victim in sorted(victims, key=lambda it: -it.priority):
            others = [it for it in victims if it is not victim]
            if self.makes_room(node, task, others):
                victims = others
        return victims

    def makes_room(self, node: Node, task: Task, victims: Sequence[Task]) -> bool:
        before = self.snapshot()
        for victim in victims:
            self.preempt(victim)
        fits = self.offer(node, task) is not None
        self.restore(before)
        return fits

    def outranks(self, task: Task, other: Task) -> bool:
        return task.priority > other.priority

    def may_reclaim(self, task: Task) -> bool:
        """Would its queue, and each one above, still be within its guarantee?"""
        wanted = {kind: count for kind, count in self.demand(task).items() if count}
        return bool(wanted and task.queue) and all(
            self.usage(queue, kind) + count <= queue.guarantee.get(kind, 0)
            for queue in self.path(task)
            for kind, count in wanted.items()
        )

    def may_take_from(self, task: Task, other: Task) -> bool:
        """A more important task could take the room back at once."""
        return (
            other.queue != task.queue and other.priority <= task.priority and any(self.demand(other).values())
        )

    def leaves_guarantees(self, task: Task, victims: Sequence[Task]) -> bool:
        """Queues that the task is in too lose nothing by it, and priority needs no such excuse."""
        taken: dict[tuple[str, str], Count] = {}
        for victim in (it for it in victims if not self.outranks(task, it)):
            for queue in (it for it in self.path(victim) if it not in self.path(task)):
                for kind, count in self.demand(victim).items():
                    taken[queue.id, kind] = taken.get((queue.id, kind), 0) + count
                    if count and self.usage(queue, kind) - taken[queue.id, kind] < queue.guarantee.get(
                        kind, 0
                    ):
                        return False
        return True
