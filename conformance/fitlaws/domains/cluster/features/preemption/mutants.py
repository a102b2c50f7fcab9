"""Faults in who is preempted, and in what becomes of the room."""

from collections.abc import Sequence

from fitlaws.core.registry import mutant
from fitlaws_models import Node, Scheduler, Task
from fitlaws_models.resources import Count

_FAMILY = "preemption"


@mutant("priority-never-preempts", "priority evicted nobody", _FAMILY)
class PriorityNeverPreempts(Scheduler):
    def outranks(self, task: Task, other: Task) -> bool:
        return False


@mutant("preempts-older-equals", "a task could evict an older one of the same priority", _FAMILY)
class PreemptsOlderEquals(Scheduler):
    def outranks(self, task: Task, other: Task) -> bool:
        order = list(self.tasks)
        newer = task.priority == other.priority > 0 and order.index(task.id) > order.index(other.id)
        return newer or super().outranks(task, other)


@mutant("preempts-all-it-may", "every lawful victim on the chosen node were evicted", _FAMILY)
class PreemptsAllItMay(Scheduler):
    def reprieve(self, node: Node, task: Task, victims: list[Task]) -> list[Task]:
        return victims


@mutant("spares-the-least-important", "the least important victims were the first to be spared", _FAMILY)
class SparesTheLeastImportant(Scheduler):
    def reprieve(self, node: Node, task: Task, victims: list[Task]) -> list[Task]:
        for victim in sorted(victims, key=lambda it: it.priority):
            others = [it for it in victims if it is not victim]
            victims = others if self.makes_room(node, task, others) else victims
        return victims


@mutant("one-victim-at-most", "a task could evict only one other", _FAMILY)
class OneVictimAtMost(Scheduler):
    def reprieve(self, node: Node, task: Task, victims: list[Task]) -> list[Task]:
        return needed if len(needed := super().reprieve(node, task, victims)) == 1 else []


@mutant(
    "preempts-on-the-first-node",
    "the first node with victims were chosen, however important they are",
    _FAMILY,
)
class PreemptsOnTheFirstNode(Scheduler):
    def cost(self, victims: Sequence[Task]) -> tuple[Count, ...]:
        return ()


@mutant("preempts-before-trying", "victims were sought before a node with room", _FAMILY)
class PreemptsBeforeTrying(Scheduler):
    def place(self, task: Task) -> bool:
        return (self.may_preempt(task) and self.preempt_for(task)) or super().place(task)


@mutant("preempts-in-vain", "victims were evicted even if that does not make enough room", _FAMILY)
class PreemptsInVain(Scheduler):
    def with_borrowers(self, node: Node, task: Task, victims: list[Task], rest: list[Task]) -> list[Task]:
        found = super().with_borrowers(node, task, victims, rest)
        return found or ([] if self.preempted else victims)


@mutant("room-not-held", "a victim could take back the room that it had made", _FAMILY)
class RoomNotHeld(Scheduler):
    def carry_out(self, task: Task, node: Node, victims: Sequence[Task]) -> None:
        if not any(victim.id in self.preempted for victim in victims):
            for victim in victims:
                self.preempt(victim)
            for victim in victims:
                self.place_member(self.tasks[victim.id])


@mutant("victim-released-twice", "the room of one victim were promised to two tasks", _FAMILY)
class VictimReleasedTwice(Scheduler):
    def carry_out(self, task: Task, node: Node, victims: Sequence[Task]) -> None:
        super().carry_out(task, node, victims)
        for victim in victims:
            self.free[node.id] = self.reclaim(
                self.free[node.id], self.consume(victim.assignment, self.free[node.id])
            )


@mutant("never-reclaims", "a queue could not take back what it has lent", _FAMILY)
class NeverReclaims(Scheduler):
    def may_reclaim(self, task: Task) -> bool:
        return False


@mutant("reclaims-what-is-guaranteed", "a queue could be robbed of its guarantee", _FAMILY)
class ReclaimsWhatIsGuaranteed(Scheduler):
    def leaves_guarantees(self, task: Task, victims: Sequence[Task]) -> bool:
        return True


@mutant(
    "borrower-reclaims", "a queue that has its guarantee could still take from others that borrow", _FAMILY
)
class BorrowerReclaims(Scheduler):
    def may_reclaim(self, task: Task) -> bool:
        return bool(task.queue) and task.id not in self.preempted


@mutant(
    "reclaim-and-priority-take-turns",
    "a task could reclaim from a more important one, which preempts it in turn",
    _FAMILY,
)
class ReclaimAndPriorityTakeTurns(Scheduler):
    def may_take_from(self, task: Task, other: Task) -> bool:
        return other.queue != task.queue and any(self.demand(other).values())
