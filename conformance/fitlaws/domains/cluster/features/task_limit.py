"""A limit on how many tasks a node may run, however small they are."""

from collections.abc import Iterator
from typing import ClassVar, Final

from attrs import evolve

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import UNTESTED, LawResult, Violation, only_if
from fitlaws.core.registry import trait
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.cases import HOLDING, ClusterCase, Enforce
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.history.laws import start_law
from fitlaws.domains.cluster.hooks import Misfit
from fitlaws.domains.cluster.nodes import NodeExtra
from fitlaws.domains.cluster.options import CaseOptions
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node, Task
from fitlaws_models.resources import Resources

MAX_TASKS: Final = Choice("max_tasks", bool, False, reference=True)

trait("task-limit", "a limit on tasks")
hooks.requires("task-limit", MAX_TASKS, "limits on tasks")
hooks.traits(lambda found: ["task-limit" for node in found.nodes if node.max_tasks])
hooks.node_notes(lambda node: [f"task limit {node.max_tasks}"] if node.max_tasks else [])


@hooks.overloads
def _too_many(node: Node, holdings: list[Resources]) -> Misfit | None:
    if node.max_tasks and len(holdings) > node.max_tasks:
        return "over-task-limit", f"{len(holdings)} tasks > the limit of {node.max_tasks}"
    return None


class _Limit(NodeExtra):
    trait: ClassVar[str] = "task-limit"
    odds: ClassVar[float] = 0.15

    @staticmethod
    def allowed(dialect: Dialect, named: bool) -> object:
        return dialect[MAX_TASKS]

    def change(self) -> None:
        self._limit = self.source.between(1, 3)

    def fields(self) -> Data:
        return {"max_tasks": self._limit}


hooks.node_extras(_Limit)


@hooks.enforce_cases
def _near_the_count(options: CaseOptions, case: Enforce) -> Enforce:
    if not (options.dialect[MAX_TASKS] and options.source.feature("task-limit", 0.12)):
        return case
    limit = sum(task.state in HOLDING for task in case.tasks) + options.source.pick((0, -1, 1, -2))
    return Enforce(evolve(case.node, max_tasks=max(1, limit)), case.tasks)


@hooks.shrinks
def _lower(found: Contents) -> Iterator[ClusterCase]:
    if any((node.max_tasks or 1) > 1 for node in found.nodes):
        yield (
            case := found.with_nodes(
                lambda it: evolve(it, max_tasks=it.max_tasks and max(1, it.max_tasks - 1))
            )
        )
        if isinstance(case, Enforce):
            yield from (
                Enforce(case.node, tuple(it for it in case.tasks if it is not gone)) for gone in case.tasks
            )


@start_law(
    "task-limit",
    "With a limit of 1, a second task waits.",
    only_if(MAX_TASKS, "the dialect has no limit on tasks"),
    field="max_tasks",
)
def _task_limit(now: State, task: Task, node: Node) -> LawResult:
    """A node takes no more tasks than its limit, however small they are."""
    if node.max_tasks and (count := len(now.on(node))) > node.max_tasks:
        detail = f"{task.id} started on {node.id}, but {count} tasks > {node.max_tasks}"
        return Violation("over-task-limit", detail, f"{task.id} waits")
    return None if node.max_tasks else UNTESTED
