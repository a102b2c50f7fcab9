"""Faults in device health."""

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator, Node
from fitlaws_models.resources import Resources


@mutant("unhealthy-devices-given", "unhealthy devices were handed out", "device identity")
class UnhealthyDevicesGiven(Allocator):
    def usable(self, node: Node) -> Resources:
        return self.free[node.id]


@mutant("one-unhealthy-spoils-the-group", "one unhealthy device took its whole kind out", "device identity")
class OneUnhealthySpoilsTheGroup(Allocator):
    def usable(self, node: Node) -> Resources:
        return {kind: have for kind, have in super().usable(node).items() if kind not in node.unhealthy}
