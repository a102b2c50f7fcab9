"""Nodes that are paused, and so take no new task, or draining, and so also lose those that they have."""

from typing import ClassVar, Final, Literal

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import law, trait
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import Enforce
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.enforce.laws import Outcome
from fitlaws.domains.cluster.history.laws import step_law
from fitlaws.domains.cluster.nodes import NodeExtra
from fitlaws.domains.cluster.options import CaseOptions
from fitlaws.domains.cluster.state import State
from fitlaws_models import Task
from fitlaws_models.cluster import Availability

AVAILABILITY: Final = Choice[tuple[Availability, ...]](
    "availability", tuple[Literal["pause", "drain"], ...], (), reference=["pause", "drain"]
)

_SKIP = only_if(AVAILABILITY, "the dialect has no availability")

trait("inactive-node", "a node that is not active")
hooks.traits(lambda found: ["inactive-node" for node in found.nodes if node.availability != "active"])
hooks.node_notes(lambda node: [] if node.availability == "active" else [node.availability])
hooks.keeps_waiting(lambda now, node, task: node.availability != "active")


@hooks.outside
def _undeclared(found: Contents, dialect: Dialect) -> str | None:
    allowed = ("active", *dialect[AVAILABILITY])
    return None if all(node.availability in allowed for node in found.nodes) else "such an availability"


@hooks.justifies_eviction
def _drained(now: State, task: Task) -> object:
    return (node := now.nodes.get(now.before[task.id].node)) and node.availability == "drain"


class _Availability(NodeExtra):
    trait: ClassVar[str] = "inactive-node"
    odds: ClassVar[float] = 0.15

    @staticmethod
    def allowed(dialect: Dialect, named: bool) -> object:
        return dialect[AVAILABILITY]

    def begin(self) -> None:
        self._now: Availability = "active"
        if self.source.chance(0.25):
            self.change()

    def change(self) -> None:
        every: list[Availability] = ["active", *self.plan.options.dialect[AVAILABILITY]]
        self._now = self.source.pick([it for it in every if it != self._now])

    def fields(self) -> Data:
        return {"availability": self._now}


hooks.node_extras(_Availability)


@hooks.enforce_cases
def _inactive(options: CaseOptions, case: Enforce) -> Enforce:
    if (allowed := options.dialect[AVAILABILITY]) and options.source.feature("inactive-node", 0.06):
        return Enforce(evolve(case.node, availability=options.source.pick(allowed)), case.tasks)
    return case


@law("enforce.leaves-inactive-nodes", "A paused node keeps a task whose device is gone.", _SKIP, rank=40)
def _leaves_inactive_nodes(outcome: Outcome) -> LawResult:
    """The enforcer evicts nobody from a node that is paused or draining."""
    for task in () if outcome.active else outcome.victims:
        return Violation("evicts", f"evicted {task.id} from a node set to {outcome.node.availability}", [])
    return UNTESTED if outcome.active else None


@step_law(
    "respects-availability",
    "A task waits while the only node is paused.",
    _SKIP,
    when="always",
    field="availability",
)
def _respects_availability(now: State) -> LawResult:
    """A paused node takes no new task, and a draining node has none."""
    inactive = [node for node in now.nodes.values() if node.availability != "active"]
    for node in inactive:
        closed = all(it.availability != "active" for it in now.descriptions(node.id))
        drained = node.availability == "drain" and not now.troubles
        for name in now.on(node):
            starts = name in now.placed and not now.is_excused(name)
            if (closed and starts) or (drained and name not in now.stopping):
                detail = f"{name} runs on {node.id}, which is set to {node.availability}"
                symptom = "starts-there" if name in now.placed else "not-drained"
                return Violation(symptom, detail, "another node, or pending")
    return None if inactive else UNTESTED
