"""The reference: resource logic written to be read as its specification. Pure, exact, and free of I/O."""

from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Constraint, Gang, Node, Part, Queue, Task
from fitlaws_models.enforcer import Enforcer
from fitlaws_models.scheduler import Scheduler
from fitlaws_models.terms import TermError, TermParser

_enforcer = Enforcer()
has_resource = _enforcer.has_resource
claim = _enforcer.claim
consume = _enforcer.consume
reclaim = _enforcer.reclaim
enforce = _enforcer.enforce
parse_resources = TermParser().parse_resources

__all__ = [
    "Allocator",
    "Constraint",
    "Enforcer",
    "Gang",
    "Node",
    "Part",
    "Queue",
    "Scheduler",
    "Task",
    "TermError",
    "TermParser",
    "claim",
    "consume",
    "enforce",
    "has_resource",
    "parse_resources",
    "reclaim",
]
