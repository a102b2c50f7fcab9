"""`enforce`: which of a node's tasks must go?"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import Any

from fitlaws.core import shape
from fitlaws.core.operation import Exchange, Failure, Operation, Violation
from fitlaws.core.wire import Case
from fitlaws.domains.cluster import read as reader
from fitlaws.domains.cluster import shrink, survey
from fitlaws.domains.cluster.arithmetic import left_over, show_resources, usable
from fitlaws.domains.cluster.enforce.generate import generate
from fitlaws.domains.cluster.enforce.laws import HOLDING, LAWS, Outcome
from fitlaws.domains.cluster.family import CLUSTER
from fitlaws.domains.cluster.show import columns, show_constraints, show_node
from fitlaws.errors import Invalid


def read(case: Case) -> Case:
    shape.record(case, "", ["op", "node"], ["tasks"])
    node = reader.read_node(case["node"], "node")
    tasks = [_read_task(item, place, node) for item, place in reader.items(case, "tasks", "")]
    shape.distinct((task["id"] for task in tasks), "tasks")
    return {"op": "enforce", "node": node, "tasks": tasks}


def _read_task(value: Any, place: str, node: dict[str, Any]) -> dict[str, Any]:
    """A reservation and an assignment say the same of numbers, so either can stand for the other."""
    data = shape.record(value, place, ["id"], ["state", "reservation", "assignment", "constraints"])
    state = shape.one_of(data.get("state") or "running", f"{place}.state", reader.STATES)
    reservation = reader.read_counts(reader.section(data, "reservation"), f"{place}.reservation")
    assignment = reader.read_resources(reader.section(data, "assignment"), f"{place}.assignment")
    for kind, held in assignment.items():
        count = len(held) if isinstance(held, list) else held
        if reservation.setdefault(kind, count) != count and state in HOLDING:
            raise Invalid(f"{place}.assignment.{kind}", "is not as much as the task's reservation")
    for kind, count in reservation.items():
        if state in HOLDING and kind not in assignment:
            if count and isinstance(node["resources"].get(kind), list):
                raise Invalid(f"{place}.assignment", f"does not say which {kind!r} the task holds")
            assignment[kind] = count
    return {
        "id": shape.text(data["id"], f"{place}.id"),
        "state": state,
        "reservation": reservation,
        "assignment": {} if state == "pending" else assignment,
        **reader.read_constraints(data, place),
    }


def classes(case: Case) -> Iterator[str]:
    held = [task["assignment"] for task in case["tasks"] if task["state"] in HOLDING]
    return survey.amount_classes(survey.Survey(case), usable(case["node"]), held)


def shrinks(case: Case, bold: bool) -> Iterator[Case]:
    tasks = case["tasks"]
    for fewer in shrink.without_some(tasks):
        yield {**case, "tasks": fewer}
    for gone in tasks:
        rest = {**case, "tasks": [task for task in tasks if task is not gone]}
        yield shrink.take_from_supplies(rest, gone["assignment"])
    yield from shrink.shrinks(case, bold)
    numbered = [{**task, "id": f"t{number}"} for number, task in enumerate(tasks, 1)]
    yield {**case, "node": {**case["node"], "id": "n1"}, "tasks": numbered}


def orders(case: Case) -> Iterator[Case]:
    tasks = case["tasks"]
    for order in permutations(tasks) if len(tasks) <= 3 else (tasks, tasks[::-1]):
        yield {**case, "tasks": list(order)}


def contains(exchange: Exchange, violation: Violation) -> Iterator[tuple[Case, bool]]:
    """Whether each task fits beside the other survivors."""
    outcome: Outcome = exchange.facts
    for task in outcome.live:
        others = [other["assignment"] for other in outcome.survivors if other is not task]
        available = left_over(usable(outcome.node), others)
        question = {"op": "has_resource", "want": task["assignment"], "available": available}
        yield question, task["id"] not in outcome.named


def describe(case: Case, answer: Any, violation: Violation | None) -> list[str]:
    rows = [["node", case["node"]["id"], show_node(case["node"]), ""]]
    for task in case["tasks"]:
        verb = "holds" if task["state"] == "running" else f"{task['state']}, with"
        held = show_resources(task["assignment"] or task["reservation"])
        fate = "" if isinstance(answer, Failure) else "evicted" if task["id"] in answer else "kept"
        rows.append(["task", task["id"], f"{verb} {held}{show_constraints(task)}", fate])
    return columns(rows)


ENFORCE = Operation(
    name="enforce",
    laws=LAWS,
    cases=3000,
    generate=generate,
    read=read,
    outside=survey.outside,
    check_answer=lambda case, answer, dialect: shape.texts(answer, "result"),
    study=Outcome,
    traits=survey.traits,
    classes=classes,
    family=CLUSTER,
    shrinks=shrinks,
    comparable=frozenset,
    orders=orders,
    contains=contains,
    describe=describe,
)
