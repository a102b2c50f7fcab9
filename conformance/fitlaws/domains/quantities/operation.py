"""`quantity` as the engine sees it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure, Violation
from fitlaws.core.operation import Operation
from fitlaws.core.registry import add_operation
from fitlaws.core.wire import Data
from fitlaws.domains.quantities import cases, laws
from fitlaws.domains.quantities.cases import Counts, Quantity, extreme
from fitlaws.domains.quantities.dialect import notation_of
from fitlaws.domains.quantities.generate import generate
from fitlaws.domains.quantities.reference import reference
from fitlaws.errors import Invalid


def _read_answer(case: Quantity, given: object, dialect: Dialect) -> Counts:
    notation = notation_of(dialect)
    declared = {"counts": True, "printed": notation.print, "sum": notation.sum != "unsupported"}
    answer = shape.record(given, "result", [name for name in declared if declared[name]], optional=declared)
    for index, count in enumerate(_one_each(case, answer, "counts")):
        _check_count(count, f"result.counts[{index}]")
    if "printed" in answer:
        for index, printed in enumerate(_one_each(case, answer, "printed")):
            if printed is not None:
                shape.text(printed, f"result.printed[{index}]")
    _check_count(answer.get("sum"), "result.sum")
    return cast("Counts", answer)


def _one_each(case: Quantity, answer: Data, name: str) -> list[object]:
    items = shape.array(answer[name], f"result.{name}")
    if len(items) != len(case.texts):
        raise Invalid(f"result.{name}", f"has {len(items)} items for {len(case.texts)} texts")
    return items


def _check_count(count: object, place: str) -> None:
    if count is not None and type(count) is not int:
        raise shape.wrong(place, "a whole number or null", count)


def _comparable(answer: Counts) -> Hashable:
    """Systems are free in how they print, and in how they round a sum."""
    counts = tuple(answer["counts"])
    wrapped = (answer.get("sum") or 0) < 0 and all((count or 0) >= 0 for count in counts)
    return counts, wrapped


def _describe(case: Quantity, answer: Counts | Failure, violation: Violation | None) -> list[str]:
    lines = [f"counted in units of 10^-{case.places}"] if case.places else []
    if isinstance(answer, Failure):
        return lines + [repr(text) for text in case.texts]
    printed = answer.get("printed") or [None] * len(case.texts)
    for text, count, shown in zip(case.texts, answer["counts"], printed, strict=True):
        again = "" if shown in (None, text) else f", printed as {shown!r}"
        lines.append(f"{text!r} → {laws.said(count)}{again}")
    if "sum" in answer and len(case.texts) > 1:
        lines.append(f"sum → {laws.said(answer['sum'])}")
    return lines


add_operation(
    Operation(
        case=Quantity,
        result=Counts,
        cases=1200,
        generate=generate,
        validate=cases.validate,
        outside=cases.outside,
        read_answer=_read_answer,
        check_dialect=notation_of,
        study=laws.Counted,
        reference=reference,
        traits=cases.traits_of,
        extreme=extreme,
        incidental=cases.INCIDENTAL,
        shrinks=cases.shrinks,
        comparable=lambda case, answer: _comparable(answer),
        describe=_describe,
    )
)
