"""`enforce` as the engine sees it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations, product
from typing import Final

from attrs import evolve

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure, Violation
from fitlaws.core.operation import Operation
from fitlaws.core.registry import add_operation
from fitlaws.core.source import without_some
from fitlaws.core.text import columns
from fitlaws.domains.cluster import shrink
from fitlaws.domains.cluster.arithmetic import ids_in, left_over, usable
from fitlaws.domains.cluster.cases import HOLDING, AssignedTask, ClusterCase, Enforce, HasResource
from fitlaws.domains.cluster.contents import contents
from fitlaws.domains.cluster.enforce.generate import generate
from fitlaws.domains.cluster.enforce.laws import Outcome
from fitlaws.domains.cluster.family import CLUSTER, amount_classes, every_map, reference, subsets
from fitlaws.domains.cluster.show import show_node, show_task
from fitlaws.domains.cluster.validate import check_dialect, outside, valid_enforce
from fitlaws.domains.cluster.variants import extreme
from fitlaws_models import Node
from fitlaws_models.resources import Amount


def _reference(changes: tuple[type, ...], playing: Dialect | None) -> Callable[[Enforce], list[str]]:
    rules = reference(changes, playing)()
    return lambda case: rules.enforce(case.node, case.tasks)


def _classes(case: Enforce) -> Iterator[str]:
    held = [task.assignment for task in case.tasks if task.state in HOLDING]
    return amount_classes(contents(case), usable(case.node), held)


def _shrinks(case: Enforce, bold: bool) -> Iterator[ClusterCase]:
    node, tasks = case.node, case.tasks
    yield from (Enforce(node, fewer) for fewer in without_some(tasks))
    for gone in tasks:
        yield shrink.take_from_supplies(
            Enforce(node, tuple(it for it in tasks if it is not gone)), gone.assignment
        )
    yield from shrink.shrinks(case, bold)
    yield Enforce(
        evolve(node, id="n1"), tuple(evolve(it, id=f"t{number}") for number, it in enumerate(tasks, 1))
    )


def _orders(case: Enforce) -> Iterator[Enforce]:
    orders = permutations(case.tasks) if len(case.tasks) <= 3 else (case.tasks, case.tasks[::-1])
    return (Enforce(case.node, order) for order in orders)


def _rarer_orders(case: Enforce) -> Iterator[Enforce]:
    by_id = tuple(sorted(case.tasks, key=lambda task: task.id))
    orders = permutations(case.tasks) if len(case.tasks) <= 5 else (by_id, by_id[::-1])
    return (Enforce(case.node, order) for order in orders if len(order) > 3)


def _victims(case: Enforce, answer: list[str]) -> frozenset[str]:
    """Without the tasks that have yet to start, which a system is free to turn away."""
    return frozenset(answer).difference(task.id for task in case.tasks if task.state == "pending")


def _contains(outcome: Outcome, violation: Violation) -> Iterator[tuple[HasResource, bool]]:
    """Whether each task fits beside the other survivors."""
    for task in outcome.live:
        others = [other.assignment for other in outcome.survivors if other is not task]
        yield (
            HasResource(task.assignment, left_over(usable(outcome.node), others)),
            task.id not in outcome.answer,
        )


def _describe(case: Enforce, answer: list[str] | Failure, violation: Violation | None) -> list[str]:
    rows = [["node", case.node.id, show_node(case.node), ""]]
    for task in case.tasks:
        verb = "holds" if task.state == "running" else f"{task.state}, with"
        fate = "" if isinstance(answer, Failure) else "evicted" if task.id in answer else "kept"
        rows.append(["task", task.id, f"{verb} {show_task(task)}", fate])
    return columns(rows)


def _every_node(kind: str, capacities: Iterable[Amount], holdings: Sequence[Amount]) -> Iterator[Enforce]:
    options = [AssignedTask("", state=state, assignment={kind: it}) for state in _STATES for it in holdings]
    for count in (1, 2, 3):
        for chosen, resources in product(product(options, repeat=count), every_map(**{kind: capacities})):
            ids = [each for it in chosen if it.state == "running" for each in ids_in(it.assignment, kind)]
            if len(ids) == len(set(ids)):
                tasks = (evolve(task, id=f"t{number}") for number, task in enumerate(chosen, 1))
                yield Enforce(Node("n1", resources), tuple(tasks))


_STATES: Final = ("running", "finished")
_TASKS = "up to 3 tasks, running or finished, that hold"

add_operation(
    Operation(
        case=Enforce,
        result=list[str],
        cases=3000,
        generate=generate,
        validate=valid_enforce,
        outside=outside,
        check_dialect=partial(check_dialect, "enforce"),
        read_answer=lambda case, answer, dialect: shape.texts(answer, "result"),
        study=Outcome,
        reference=_reference,
        traits=lambda case: contents(case).traits,
        extreme=extreme,
        classes=_classes,
        scopes={
            f"{_TASKS} 0 to 3 of a kind of which the node has up to 4": partial(
                _every_node, "vram", range(5), range(4)
            ),
            f"{_TASKS} A, B, C or both A and B, on a node with any of those": partial(
                _every_node, "gpu", subsets("ABC"), subsets("ABC")[1:5]
            ),
        },
        family=CLUSTER,
        shrinks=_shrinks,
        comparable=_victims,
        orders=_orders,
        rarer_orders=_rarer_orders,
        contains=_contains,
        describe=_describe,
    )
)
