"""Faults in deciding who must go."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from fitlaws.core.registry import combination, mutant
from fitlaws.domains.cluster.mutants import arithmetic
from fitlaws_models import Enforcer, Node, Task
from fitlaws_models.resources import Amount, Resources, count_of, ids_of


@mutant("missing-negation", "the `!` before the resource check were missing", "enforcement")
class MissingNegation(Enforcer):
    """Evicts a task as soon as one thing that it holds is still there."""

    def still_fits(self, task: Task, left: Resources) -> bool:
        for kind, held in task.assignment.items():
            pieces: list[Amount] = [[each] for each in held] if isinstance(held, (list, tuple)) else [held]
            if any(self.has_resource({kind: piece}, left) for piece in pieces):
                return False
        return True


combination("missing-negation+inverted-comparison", "missing-negation", "inverted-comparison")


@mutant("missing-negation-of-all", "the `!` before the check of all a task holds were missing", "enforcement")
class MissingNegationOfAll(Enforcer):
    def still_fits(self, task: Task, left: Resources) -> bool:
        return not super().still_fits(task, left)


@mutant("stops-at-first-victim", "the pass stopped at its first victim", "enforcement")
class StopsAtFirstVictim(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        return super().enforce(node, tasks)[:1]


@mutant("stops-at-first-shortage", "the pass stopped at the first task that lacks a resource", "enforcement")
class StopsAtFirstShortage(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        victims = super().enforce(node, tasks)
        allowed = {task.id for task in tasks if self.allows(node, task)}
        last = next((index for index, name in enumerate(victims) if name in allowed), len(victims))
        return victims[: last + 1]


@mutant("evicts-everyone", "one task that does not fit cost all tasks their place", "enforcement")
class EvictsEveryone(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        return (
            [task.id for task in tasks if self.holds_resources(task)] if super().enforce(node, tasks) else []
        )


@mutant("evicts-the-rest", "every task after the first victim were evicted too", "enforcement")
class EvictsTheRest(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        victims = super().enforce(node, tasks)
        live = [task.id for task in tasks if self.holds_resources(task)]
        return live[live.index(victims[0]) :] if victims else []


@mutant("never-evicts", "what tasks hold were never checked", "enforcement")
class NeverEvicts(Enforcer):
    def still_fits(self, task: Task, left: Resources) -> bool:
        return True


@mutant("tasks-checked-alone", "each task were checked alone against the whole node", "wrong sums")
class TasksCheckedAlone(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        alone = super().enforce
        victims = [name for task in tasks for name in alone(node, [task])]
        rest = [evolve(task, assignment={}) for task in tasks if task.id not in victims]
        return victims + alone(node, rest)


@mutant("victims-still-charged", "an evicted task were still charged to its node", "wrong sums")
class VictimsStillCharged(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        victims, left = super().enforce(node, tasks), self.capacity(node)
        for task in filter(self.holds_resources, tasks) if self.is_active(node) else ():
            if task.id not in victims and not self.still_fits(task, left):
                victims.append(task.id)
            left = self.consume(left, task.assignment)
        return victims


@mutant("sum-wraps-at-64-bits", "what tasks hold were summed in 64 bits", "overflow and rounding")
class SumWraps(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        victims = super().enforce(node, tasks)
        live = list(filter(self.holds_resources, tasks))
        for kind in node.resources:
            if arithmetic.wrapped(sum(count_of(task.assignment.get(kind)) for task in live), 64) < 0:
                return super().enforce(node, [_without(task, kind) for task in tasks])
        return victims


def _without(task: Task, kind: str) -> Task:
    return evolve(task, assignment={key: held for key, held in task.assignment.items() if key != kind})


@mutant("ended-tasks-hold", "a finished task still held its resources", "task states")
class EndedTasksHold(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        revived = [evolve(it, state="running") if it.state == "finished" else it for it in tasks]
        return super().enforce(node, revived)


@mutant(
    "ended-tasks-charged", "a finished task, though never evicted, were charged to its node", "task states"
)
class EndedTasksCharged(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        ended = {task.id for task in tasks if task.state == "finished"}
        revived = [evolve(task, state="running") if task.id in ended else task for task in tasks]
        return [name for name in super().enforce(node, revived) if name not in ended]


@mutant("pending-tasks-charged", "a pending task already held the amounts that it waits for", "task states")
class PendingTasksCharged(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        def as_running(task: Task) -> Task:
            amounts = {it: n for it, n in task.reservation.items() if not ids_of(node.resources.get(it))}
            return evolve(task, state="running", assignment=amounts)

        return super().enforce(node, [as_running(it) if it.state == "pending" else it for it in tasks])


@mutant("starting-tasks-skipped", "a task held nothing until it was running", "task states")
class StartingTasksSkipped(Enforcer):
    def holds_resources(self, task: Task) -> bool:
        return task.state == "running"


@mutant(
    "reservation-for-assignment", "a task's count were checked, and not its own devices", "device identity"
)
class ReservationForAssignment(Enforcer):
    def still_fits(self, task: Task, left: Resources) -> bool:
        counts = {it: len(held) if isinstance(held, list) else held for it, held in task.assignment.items()}
        return self.claim(counts, left) is not None  # type: ignore[arg-type]


@mutant("answers-with-the-node", "the node's id were given in place of the task's", "enforcement")
class AnswersWithTheNode(Enforcer):
    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        return [node.id for _ in super().enforce(node, tasks)]
