"""`has_resource`: is all of `want` in `available`?"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Operation, Violation
from fitlaws.core.wire import Case
from fitlaws.domains.cluster import shrink, survey
from fitlaws.domains.cluster.arithmetic import show_resources
from fitlaws.domains.cluster.family import CLUSTER
from fitlaws.domains.cluster.has_resource.generate import generate
from fitlaws.domains.cluster.has_resource.laws import LAWS
from fitlaws.domains.cluster.read import read_resources, section


def read(case: Case) -> Case:
    shape.record(case, "", ["op"], ["want", "available"])
    sides = {key: read_resources(section(case, key), key) for key in ("want", "available")}
    return {"op": "has_resource", **sides}


def check_answer(case: Case, answer: Any, dialect: Dialect) -> None:
    if type(answer) is not bool:  # Each case has half a dozen answers, so the usual one saves a call.
        shape.flag(answer, "result")


def classes(case: Case) -> Iterator[str]:
    return survey.amount_classes(survey.Survey(case), case["available"], [case["want"]])


def describe(case: Case, answer: Any, violation: Violation | None) -> list[str]:
    return [f"want       {show_resources(case['want'])}", f"available  {show_resources(case['available'])}"]


def traits(case: Case) -> frozenset[str]:
    return survey.traits(case) | (set() if case["want"] else {"zero-request"})


HAS_RESOURCE = Operation(
    name="has_resource",
    laws=LAWS,
    cases=2000,
    generate=generate,
    read=read,
    outside=survey.outside,
    check_answer=check_answer,
    traits=traits,
    classes=classes,
    family=CLUSTER,
    shrinks=shrink.shrinks,
    describe=describe,
)
