"""Faults in paused and draining nodes."""

from fitlaws.core.registry import mutant
from fitlaws_models import Allocator, Enforcer, Node


@mutant("drain-only-pauses", "a draining node kept its tasks", "node change")
class DrainOnlyPauses(Allocator):
    def victims(self, node: Node) -> list[str]:
        return self.enforce(node, self.tasks_on(node.id))


@mutant("pause-ignored", "a paused node were active", "nodes and constraints")
class PauseIgnored(Enforcer):
    def is_active(self, node: Node) -> bool:
        return node.availability != "drain"
