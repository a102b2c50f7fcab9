"""Faults in a node's reserved share."""

from fitlaws.core.registry import mutant
from fitlaws_models import Enforcer, Node
from fitlaws_models.resources import Resources


@mutant("reserved-share-ignored", "the reserved share were there for tasks", "wrong sums")
class ReservedShareIgnored(Enforcer):
    def capacity(self, node: Node) -> Resources:
        return node.resources


@mutant("reserved-share-twice", "the reserved share were taken off twice", "wrong sums")
class ReservedShareTwice(Enforcer):
    def capacity(self, node: Node) -> Resources:
        return self.consume(super().capacity(node), node.reserved)
