"""`history`: events played on a fresh system, with an observation after each."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Exchange, Operation, Violation
from fitlaws.core.wire import Case
from fitlaws.domains.cluster import survey
from fitlaws.domains.cluster.arithmetic import demand, ids_in, left_over, usable
from fitlaws.domains.cluster.events import happenings, outside, read_history
from fitlaws.domains.cluster.family import CLUSTER
from fitlaws.domains.cluster.history.generate import generate
from fitlaws.domains.cluster.history.laws import LAWS, study
from fitlaws.domains.cluster.history.shrink import shrinks
from fitlaws.domains.cluster.show import describe_history
from fitlaws.domains.cluster.state import Timeline
from fitlaws.errors import Invalid


def check_answer(case: Case, answer: Any, dialect: Dialect) -> None:
    if len(shape.array(answer, "result")) != len(case["events"]):
        raise Invalid("result", f"{len(answer)} observations for {len(case['events'])} events")
    for step, observation in enumerate(answer):
        place = f"result[{step}]"
        # Go and others write an empty collection as null.
        for key, empty in (("running", dict), ("pending", list)):
            if key not in shape.mapping(observation, place):
                raise Invalid(place, f"the field {key!r} is missing")
            if observation[key] is None:
                observation[key] = empty()
        shape.texts(observation["pending"], f"{place}.pending")
        for name, where in shape.mapping(observation["running"], f"{place}.running").items():
            _check_place(where, f"{place}.running.{name}", dialect)


def _check_place(where: Any, place: str, dialect: Dialect) -> None:
    shape.text(shape.mapping(where, place).get("node"), f"{place}.node")
    if not dialect.assignments:
        where.pop("assignment", None)
        return
    if "assignment" not in where:
        raise Invalid(place, "no 'assignment'; a system that keeps none declares `assignments: false`")
    if where["assignment"] is None:
        where["assignment"] = {}
    for kind, held in shape.mapping(where["assignment"], f"{place}.assignment").items():
        if type(held) not in (int, Fraction):  # Even a negative amount is for the laws to judge.
            (shape.texts if isinstance(held, list) else shape.number)(held, f"{place}.assignment.{kind}")


def traits(case: Case) -> frozenset[str]:
    # Dropping a task's last kind must not pass for a simplification: systems treat such a task apart.
    tasks = [event["task"] for event in case["events"] if event["event"] == "submit"]
    asks_nothing = any(task.get("reservation") == {} for task in tasks)
    return survey.traits(case) | happenings(case) | ({"zero-request"} if asks_nothing else set())


def classes(case: Case) -> Iterator[str]:
    found = survey.Survey(case)
    if found.nodes:
        demands = [demand(task) for task in found.tasks]
        capacity = usable(found.nodes[0])
        counts = {kind: len(it) if isinstance(it, list) else it for kind, it in capacity.items()}
        for count in range(1, min(len(demands), 3) + 1):
            yield from survey.amount_classes(found, counts, demands[:count])
    submitted = [task["id"] for task in found.tasks]
    ends = [submitted.index(event["task"]) for event in case["events"] if event["event"] == "finish"]
    if ends != sorted(ends):
        yield "released-out-of-order"


def seen(case: Case, answer: Any) -> frozenset[str]:
    pairs = zip(case["events"][1:], answer, strict=False)
    withdrawn = any(it["event"] == "finish" and it["task"] in last["pending"] for it, last in pairs)
    return frozenset(["withdrawal"] if withdrawn else [])


def before(case: Case, step: int) -> Case | None:
    return {**case, "events": case["events"][:step]} if step > 1 else None


def contains(exchange: Exchange, violation: Violation) -> Iterator[tuple[Case, Any]]:
    """What the enforcer was asked at the broken step, and whether each task at stake fits."""
    now = Timeline(exchange.dialect)
    for step in range(violation.step + 1):
        now.advance(exchange.case["events"][step], exchange.answer[step])
    if not all(name in now.tasks for name in [*now.running, *now.pending]):
        return
    about_placing = violation.symptom == "waits-though-it-fits" or bool(now.placed and not now.evicted)
    for node in now.nodes.values():
        if about_placing:
            for name in now.pending + [name for name in now.placed if name in now.on(node["id"])]:
                available = left_over(usable(node), now.held_on(node["id"], but=[name]))
                want = {it: n for it, n in now.demands[name].items() if not ids_in(node["resources"], it)}
                yield {"op": "has_resource", "want": want, "available": available}, name in now.placed
        elif now.event["event"] == "restart" or now.event.get("node") == node:
            tasks = [
                {
                    "id": name,
                    "assignment": now.holding(name, place),
                    "constraints": now.tasks[name].get("constraints"),
                }
                for name, place in now.before.items()
                if place["node"] == node["id"]
            ]
            yield {"op": "enforce", "node": node, "tasks": tasks}, None


HISTORY = Operation(
    name="history",
    laws=LAWS,
    cases=3000,
    generate=generate,
    read=read_history,
    outside=outside,
    check_answer=check_answer,
    study=study,
    traits=traits,
    seen=seen,
    incidental=frozenset({"several-tasks", "several-nodes", "zero-capacity", "node-returns"}),
    classes=classes,
    family=CLUSTER,
    before=before,
    shrinks=shrinks,
    exact=False,
    contains=contains,
    describe=describe_history,
)
