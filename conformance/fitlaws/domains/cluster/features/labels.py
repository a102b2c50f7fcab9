"""Labels on nodes, and the constraints that tasks put on them."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import ClassVar, Final, Literal

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import law, trait
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import ClusterCase, Enforce
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.enforce.laws import Outcome
from fitlaws.domains.cluster.history.generate import HistoryBuilder
from fitlaws.domains.cluster.history.laws import start_law
from fitlaws.domains.cluster.hooks import Misfit
from fitlaws.domains.cluster.nodes import NodeExtra, NodePlan
from fitlaws.domains.cluster.options import CaseOptions
from fitlaws.domains.cluster.show import show_constraint
from fitlaws.domains.cluster.state import State
from fitlaws_models import Constraint, Node, Task

LABELS: Final = Choice("labels", bool, False, reference=True)
LABEL_CASE: Final = Choice("label_case", Literal["exact", "ignored"], "exact")
LABEL_KEYS: Final = Choice[tuple[str, ...]]("label_keys", tuple[str, ...], ())

_KEYS, _VALUES = ("zone", "disk"), ("a", "b", "A", "ab")
_SKIP = only_if(LABELS, "the dialect has no labels")
_constraint = lru_cache(maxsize=256)(Constraint)

trait("constraints", "a constraint")
hooks.requires("constraints", LABELS, "labels")
hooks.outside(
    lambda found, dialect: "labels" if not dialect[LABELS] and any(it.labels for it in found.nodes) else None
)
hooks.traits(lambda found: ["constraints" for task in found.tasks if task.constraints])
hooks.node_notes(lambda node: (f"label {label}={value}" for label, value in node.labels.items()))


@hooks.excludes
def _unmet(node: Node, task: Task, dialect: Dialect) -> Misfit | None:
    for constraint in task.constraints:
        have, want = node.labels.get(constraint.label), constraint.value
        if have is not None and dialect[LABEL_CASE] == "ignored":
            have, want = have.lower(), want.lower()
        if (have == want) != (constraint.op == "=="):
            return "constraint-broken", f"does not meet {show_constraint(constraint)}"
    return None


def _labels(options: CaseOptions) -> dict[str, str]:
    source = options.source
    return {key: source.pick(_VALUES) for key in _KEYS + options.dialect[LABEL_KEYS] if source.chance(0.7)}


def _constraints(options: CaseOptions, labels: Mapping[str, str]) -> tuple[Constraint, ...]:
    """One or two constraints, which these labels satisfy more often than not."""
    source, constraints = options.source, []
    for key in source.sample(_KEYS + options.dialect[LABEL_KEYS], source.between(1, 2)):
        value = source.pick(_VALUES)
        constraints.append(
            _constraint(key, "==" if (labels.get(key) == value) != source.chance(0.35) else "!=", value)
        )
    return tuple(constraints)


class _Labels(NodeExtra):
    trait: ClassVar[str] = "constraints"
    odds: ClassVar[float] = 0.2

    @staticmethod
    def allowed(dialect: Dialect, named: bool) -> object:
        return dialect[LABELS]

    def change(self) -> None:
        self.labels = _labels(self.plan.options)

    def fields(self) -> Data:
        return {"labels": self.labels}


hooks.node_extras(_Labels)


@hooks.moves
def _choose(history: HistoryBuilder) -> list[Callable[[], None]]:
    if _Labels in history.extras:
        history.first_dressers.append(partial(_constrain, history.options))
    return []


def _constrain(options: CaseOptions, task: Data, plan: NodePlan | None) -> None:
    if options.source.chance(0.6):
        labels = next(it.labels for it in plan.extras if isinstance(it, _Labels)) if plan else {}
        task["constraints"] = _constraints(options, labels)


@hooks.enforce_cases
def _label(options: CaseOptions, case: Enforce) -> Enforce:
    if not (options.dialect[LABELS] and options.source.feature("constraints", 0.25)):
        return case
    labels = _labels(options)
    tasks = (
        evolve(task, constraints=_constraints(options, labels))
        if not at or options.source.chance(0.5)
        else task
        for at, task in enumerate(case.tasks)
    )
    return Enforce(evolve(case.node, labels=labels), tuple(tasks))


@hooks.shrinks
def _fewer(found: Contents) -> Iterator[ClusterCase]:
    for gone in {label: None for node in found.nodes for label in node.labels}:
        yield found.with_pieces(
            [
                evolve(it, labels={key: it.labels[key] for key in it.labels if key != gone})
                for it in found.nodes
            ]
        )
    for task in found.tasks:
        for at in range(len(task.constraints)):
            yield found.with_task(
                task, evolve(task, constraints=task.constraints[:at] + task.constraints[at + 1 :])
            )


@law("enforce.constraints-hold", "A task with zone==a leaves a node that is now in zone b.", _SKIP, rank=20)
def _hold_when_enforced(outcome: Outcome) -> LawResult:
    """The node meets the constraints of every task that stays."""
    if not outcome.active or not any(task.constraints for task in outcome.live):
        return UNTESTED
    for task in outcome.survivors:
        if reason := _unmet(outcome.node, task, outcome.dialect):
            return Violation(reason[0], f"kept {task.id}, but the node {reason[1]}", f"{task.id} is evicted")
    return None


@start_law("constraints-hold", "zone==a does not start in zone b.", _SKIP, field="constraints")
def _hold_when_placed(now: State, task: Task, node: Node) -> LawResult:
    """A task starts only on a node that meets its constraints."""
    if reason := _unmet(node, task, now.dialect):
        return Violation(
            reason[0], f"{task.id} started on {node.id}, which {reason[1]}", "another node, or pending"
        )
    return None if task.constraints else UNTESTED
