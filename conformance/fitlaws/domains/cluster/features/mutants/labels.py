"""Faults in labels and constraints."""

from fitlaws.core.registry import mutant
from fitlaws_models import Constraint, Enforcer, Node, Task


@mutant("constraints-ignored", "constraints were ignored", "nodes and constraints")
class ConstraintsIgnored(Enforcer):
    def allows(self, node: Node, task: Task) -> bool:
        return True


@mutant("any-constraint-suffices", "one constraint that holds were enough", "nodes and constraints")
class AnyConstraintSuffices(Enforcer):
    def allows(self, node: Node, task: Task) -> bool:
        return not task.constraints or any(self.satisfies(node, each) for each in task.constraints)


@mutant("missing-label-fails", "a missing label failed `!=` as well as `==`", "nodes and constraints")
class MissingLabelFails(Enforcer):
    def satisfies(self, node: Node, constraint: Constraint) -> bool:
        return constraint.label in node.labels and super().satisfies(node, constraint)
