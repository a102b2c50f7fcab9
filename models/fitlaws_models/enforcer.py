"""Who must go when a node changes."""

from __future__ import annotations

from collections.abc import Sequence

from fitlaws_models.cluster import Constraint, Node, Task
from fitlaws_models.resources import Arithmetic, Resources


class Enforcer(Arithmetic):
    """Goes through a node's tasks in turn, and keeps each one that still fits beside those already kept."""

    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        """The ids of the tasks to evict."""
        if not self.is_active(node):
            return []
        left = self.capacity(node)
        kept = 0
        victims = []
        for task in self.in_turn(tasks):
            if not self.holds_resources(task):
                continue
            if self.allows(node, task) and self.has_slot(node, kept) and self.still_fits(task, left):
                left = self.consume(left, task.assignment)
                kept += 1
            else:
                victims.append(task.id)
        return victims

    def in_turn(self, tasks: Sequence[Task]) -> Sequence[Task]:
        """The order in which tasks get to stay. Any order is right."""
        return tasks

    def is_active(self, node: Node) -> bool:
        return node.availability == "active"

    def capacity(self, node: Node) -> Resources:
        """What the node has for tasks."""
        return self.consume(node.resources, node.reserved)

    def holds_resources(self, task: Task) -> bool:
        return task.state in ("starting", "running")

    def still_fits(self, task: Task, left: Resources) -> bool:
        return self.has_resource(task.assignment, left)

    def has_slot(self, node: Node, taken: int) -> bool:
        return node.max_tasks is None or taken < node.max_tasks

    def allows(self, node: Node, task: Task) -> bool:
        return all(self.satisfies(node, constraint) for constraint in task.constraints)

    def satisfies(self, node: Node, constraint: Constraint) -> bool:
        equal = node.labels.get(constraint.label) == constraint.value
        return equal if constraint.op == "==" else not equal
