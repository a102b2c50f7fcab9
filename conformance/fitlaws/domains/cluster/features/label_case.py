"""The reference for a system whose labels ignore case. It is not compiled, as mutants are mixed in."""

from attrs import evolve

from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.features.labels import LABEL_CASE
from fitlaws_models import Constraint, Enforcer, Node


class _IgnoringCase(Enforcer):
    def satisfies(self, node: Node, constraint: Constraint) -> bool:
        labels = {label: value.lower() for label, value in node.labels.items()}
        return super().satisfies(
            evolve(node, labels=labels), evolve(constraint, value=constraint.value.lower())
        )


hooks.reference_rules(lambda it: [_IgnoringCase] if it is not None and it[LABEL_CASE] == "ignored" else [])
