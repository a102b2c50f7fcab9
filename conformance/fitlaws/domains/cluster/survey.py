"""What a case of nodes and tasks contains: its traits, its classes, and what it needs of a dialect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from math import lcm
from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Case, Number, decimal_places
from fitlaws.domains.cluster.arithmetic import Resources
from fitlaws.domains.cluster.options import BUILTIN_KINDS

_NODE_TRAITS = {
    "availability": "inactive-node",
    "reserved": "reserved-share",
    "max_tasks": "task-limit",
    "unhealthy": "unhealthy",
}
_STATE_TRAITS = {
    "finished": "ended-task",
    "failed": "ended-task",
    "pending": "pending-task",
    "starting": "starting-task",
}


class Survey:
    """The pieces of a case, by reference, so that the shrinker can edit a copy through them."""

    def __init__(self, case: Case) -> None:
        events = case.get("events", ())
        self.nodes: list[dict[str, Any]] = [it["node"] for it in events if it["event"] == "node"]
        self.tasks: list[dict[str, Any]] = [it["task"] for it in events if it["event"] == "submit"]
        if "node" in case:
            self.nodes, self.tasks = [case["node"]], case["tasks"]
        self.parts = [part for task in self.tasks for part in task.get("parts", ())]
        self.supplies: list[dict[str, Any]] = [node["resources"] for node in self.nodes]
        self.requests: list[dict[str, Any]] = [
            holder["assignment"] if holder.get("assignment") else holder["reservation"]
            for holder in (*self.tasks, *self.parts, *events)
            if "reservation" in holder
        ]
        if "want" in case:
            self.supplies, self.requests = [case["available"]], [case["want"]]
        extras = [node[key] for node in self.nodes for key in ("reserved", "unhealthy") if key in node]
        self.maps = [*self.supplies, *self.requests, *extras]
        self.kinds = list({kind: None for resources in self.maps for kind in resources})

    def numbers(self, kind: str) -> list[Number]:
        return [it[kind] for it in self.maps if kind in it and type(it[kind]) is not list]

    def ids(self, kind: str) -> list[str]:
        lists = [it[kind] for it in self.maps if type(it.get(kind)) is list]
        return list({each: None for ids in lists for each in ids})

    def is_named(self, kind: str) -> bool:
        return any(type(resources.get(kind)) is list for resources in self.maps)


def _resemble(names: Iterable[str]) -> bool:
    folded = [name.casefold().replace("0", "") for name in names]
    return any(one in other or other in one for one, other in combinations(folded[:40], 2))


def traits(case: Case) -> frozenset[str]:
    survey = Survey(case)
    found = {_NODE_TRAITS[key] for node in survey.nodes for key in node if key in _NODE_TRAITS}
    found.update(_STATE_TRAITS[it["state"]] for it in survey.tasks if it.get("state") in _STATE_TRAITS)
    flags = {
        "several-kinds": len(survey.kinds) > 1,
        "several-tasks": len(survey.tasks) > 1,
        "constraints": any("constraints" in task for task in survey.tasks),
        "parts": bool(survey.parts),
        "lookalike": _resemble(survey.kinds),
        "zero-request": not all(amount for it in survey.requests for amount in it.values()),
        "zero-capacity": not all(amount for it in survey.supplies for amount in it.values()),
    }
    found.update(name for name, present in flags.items() if present)
    for kind in survey.kinds:
        found.update(_kind_traits(survey, kind, by_count=case["op"] == "history"))
    return frozenset(found)


def _kind_traits(survey: Survey, kind: str, by_count: bool) -> Iterator[str]:
    if kind in BUILTIN_KINDS:
        yield "builtin-kind"
    if any(kind in it for it in survey.requests) and not all(kind in it for it in survey.supplies):
        yield "absent-kind"
    if survey.is_named(kind):
        yield "named"
        typed = survey.supplies if by_count else survey.maps
        if any(kind in it and type(it[kind]) is not list for it in typed):
            yield "type-change"
        if _resemble(survey.ids(kind)):
            yield "lookalike"
    if numbers := survey.numbers(kind):
        # Counted in the finest unit in use, so that scaling fractions to integers adds no trait.
        unit = lcm(*(number.denominator for number in numbers))
        if unit > 1:
            yield "fraction"
        if max(numbers) * unit >= 256:
            yield "many-digits"
        if max(numbers) >= 2**30:
            yield "huge"


def amount_classes(survey: Survey, supply: Resources, held: list[Resources]) -> Iterator[str]:
    """How holdings stand to one capacity, kind by kind."""
    for kind in survey.kinds:
        numbers = survey.numbers(kind)
        yield from (f"{bits}-bit" for bits in (32, 53, 63) if numbers and max(numbers) >= 2 ** (bits - 1))
        have, amounts = supply.get(kind), [it[kind] for it in held if it.get(kind)]
        if have is None or not amounts or any(type(it) is not type(have) is list for it in amounts):
            continue
        if type(have) is list:
            gone = any(each not in have for ids in amounts for each in ids)
            yield "device-gone" if gone else "devices-there"
        elif not any(type(amount) is list for amount in amounts):
            total = sum(amounts)
            yield {-1: "one-below-capacity", 0: "at-capacity", 1: "one-above-capacity"}.get(
                total - have, "above-capacity" if total > have else "below-capacity"
            )
            if max(amounts) <= have < total:
                yield "over-only-together"
            if total >= 2**63:
                yield "sum-past-63-bits"


def outside(case: Case, dialect: Dialect) -> str | None:
    survey = Survey(case)
    numbers = [number for kind in survey.kinds for number in survey.numbers(kind)]
    nodes, tasks = survey.nodes, survey.tasks
    states = ("running", "finished", *dialect.states)
    needs = {
        "amounts this large": any(number > dialect.max_amount for number in numbers),
        "fractions this fine": any(decimal_places(number) > dialect.fractions for number in numbers),
        "named resources": not dialect.named and any(map(survey.is_named, survey.kinds)),
        "requests for zero": dialect.zero_request == "unsupported"
        and not all(amount for it in survey.requests for amount in it.values()),
        "labels": not dialect.labels
        and (any("labels" in node for node in nodes) or any("constraints" in task for task in tasks)),
        "such an availability": any(
            node["availability"] not in dialect.availability for node in nodes if "availability" in node
        ),
        "such a task state": any(task.get("state", "running") not in states for task in tasks),
        "such parts": any(part["phase"] not in dialect.parts for part in survey.parts),
        "reserved shares": not dialect.reserved and any("reserved" in node for node in nodes),
        "limits on tasks": not dialect.max_tasks and any("max_tasks" in node for node in nodes),
        "device health": not dialect.health and any("unhealthy" in node for node in nodes),
    }
    return next((f"the dialect does not declare {what}" for what, used in needs.items() if used), None)
