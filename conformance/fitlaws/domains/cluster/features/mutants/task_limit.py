"""Faults in a node's limit on tasks."""

from fitlaws.core.registry import mutant
from fitlaws_models import Enforcer, Node


@mutant("task-limit-plus-one", "a node took one task more than its limit", "nodes and constraints")
class TaskLimitPlusOne(Enforcer):
    def has_slot(self, node: Node, taken: int) -> bool:
        return super().has_slot(node, taken - 1)


@mutant("task-limit-minus-one", "a node took one task fewer than its limit", "nodes and constraints")
class TaskLimitMinusOne(Enforcer):
    def has_slot(self, node: Node, taken: int) -> bool:
        return super().has_slot(node, taken + 1)
