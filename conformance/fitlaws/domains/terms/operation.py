"""`parse_resources`: a node's resources from `kind=value` terms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fitlaws.core import shape
from fitlaws.core.operation import Family, Operation, Violation
from fitlaws.core.wire import Case, show
from fitlaws.domains.cluster.read import items
from fitlaws.domains.cluster.shrink import without_some
from fitlaws.domains.terms.generate import generate
from fitlaws.domains.terms.laws import LAWS, Reading


def read(case: Case) -> Case:
    shape.record(case, "", ["op"], ["terms"])
    return {"op": "parse_resources", "terms": [shape.text(*item) for item in items(case, "terms", "")]}


def check_answer(case: Case, answer: Any, dialect: object) -> None:
    for kind, amount in shape.mapping(answer, "result").items():
        if isinstance(amount, list):
            shape.texts(amount, f"result.{kind}")
        elif type(amount) is not int:
            raise shape.wrong(f"result.{kind}", "a whole number or a list of ids", amount)


def _is_plain(value: str) -> bool:
    return (value.isalpha() and len(value) == 1) or (value.isdigit() and value[0] != "0" and len(value) < 4)


def traits(case: Case) -> frozenset[str]:
    reading = Reading(case["terms"])
    flags = {
        "spaces": any(half != half.strip() for term in case["terms"] for half in term.split("=")),
        "lookalike": len({kind.casefold() for kind in reading.values}) < len(reading.values),
        "odd-value": not reading.mistakes
        and not all(_is_plain(value) for values in reading.values.values() for value in values),
    }
    return frozenset(reading.mistakes | {name for name, present in flags.items() if present})


def shrinks(case: Case, bold: bool) -> Iterator[Case]:
    terms = case["terms"]
    for fewer in without_some(terms):
        yield {**case, "terms": fewer}
    for index, term in enumerate(terms):
        kind, equals, value = term.partition("=")
        simpler = [
            f"{kind.strip()}{equals}{value.strip()}",
            *(f"{kind}={it}" for it in ("1", "-1", "A", "B")),
        ]
        for new in simpler:
            yield {**case, "terms": [*terms[:index], new, *terms[index + 1 :]]}


def describe(case: Case, answer: Any, violation: Violation | None) -> list[str]:
    return [f"terms  {show(case['terms'])}"]


PARSE_RESOURCES = Operation(
    name="parse_resources",
    laws=LAWS,
    cases=1000,
    generate=generate,
    read=read,
    check_answer=check_answer,
    study=lambda case, answer, dialect: Reading(case["terms"]),
    judges_refusals=True,
    traits=traits,
    family=Family(),
    shrinks=shrinks,
    comparable=lambda answer: frozenset(
        (kind, frozenset(it) if isinstance(it, list) else it) for kind, it in answer.items()
    ),
    describe=describe,
)
