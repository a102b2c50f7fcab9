"""The `spec` operation: one spec taken through a list of steps."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from attrs import evolve

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure, Violation
from fitlaws.core.operation import Operation
from fitlaws.core.registry import add_operation
from fitlaws.core.wire import show
from fitlaws.domains.specs.cases import SPECS, SpecSteps, StepOutcome, extreme
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.limits import spec_limits
from fitlaws.domains.specs.neutral import amounts, needs, read_demand, read_spec, split_unit
from fitlaws.domains.specs.reference import answer_spec, system_for
from fitlaws.domains.specs.shrinking import simpler_specs, spec_traits
from fitlaws.domains.specs.spec.generate import spec_case
from fitlaws.domains.specs.spec.laws import SpecRun
from fitlaws.errors import Invalid

USES = ("validate", "demand", "explain")


def _validate(case: SpecSteps) -> SpecSteps:
    if case.stored is not None or case.spec is None:
        raise Invalid("", "a case has the field 'spec', and not 'stored'")
    read_spec(case.spec, "spec")
    steps = case.steps
    if steps[:1] != ["parse"] or "parse" in steps[1:]:
        raise Invalid("steps", "the first step, and no other, is 'parse'")
    if any(step == "load" and steps[index - 1] != "dump" for index, step in enumerate(steps)):
        raise Invalid("steps", "'load' comes right after 'dump'")
    return case


def outside(case: SpecSteps, dialect: Dialect) -> str | None:
    chosen = spec_dialect(dialect)
    usable = "normalise" not in chosen.steps
    for step in case.steps:
        usable = usable or step == "normalise"
        if step not in chosen.steps:
            return f"the system has no {step} step"
        if step in USES and not usable:
            return f"{step} comes only after normalise"
    return next(spec_limits(case.spec or {}, chosen), None)


def _read_answer(case: SpecSteps, answer: object, dialect: Dialect) -> list[StepOutcome]:
    steps, outcomes = case.steps, shape.array(answer, "result")
    failed = bool(outcomes) and "error" in shape.mapping(outcomes[-1], "result")
    if len(outcomes) > len(steps) or (len(outcomes) < len(steps) and not failed):
        raise Invalid("result", f"expected an outcome for each of {len(steps)} steps, found {len(outcomes)}")
    for index, (step, outcome) in enumerate(zip(steps, outcomes, strict=False)):
        place = f"result[{index}]"
        if failed and index == len(outcomes) - 1:
            _check_error(shape.record(outcome, place, ["error"])["error"], f"{place}.error")
            continue
        result = shape.record(outcome, place, ["result"])["result"]
        if step == "dump":
            shape.text(result, f"{place}.result")
        elif step == "demand":
            check_demands(result, f"{place}.result")
    return outcomes


def _check_error(given: object, place: str) -> None:
    error = shape.record(given, place, ["type", "message"])
    shape.one_of(error["type"], f"{place}.type", ("refused", "crash"))
    shape.text(error["message"], f"{place}.message")


def check_demands(demands: object, place: str) -> None:
    for index, demand in enumerate(shape.array(demands, place)):
        for kind, need in needs(read_demand(demand, f"{place}[{index}]")):
            if any(split_unit(amount)[1] for amount in amounts(need)):
                raise shape.wrong(f"{place}[{index}].resources.{kind}", "amounts without units", need)


def traits(case: SpecSteps) -> frozenset[str]:
    reloaded = {"reloaded"} if "load" in case.steps else set()
    return frozenset(spec_traits(case.spec or {}) | reloaded)


def shrinks(case: SpecSteps, leaps: bool) -> Iterator[SpecSteps]:
    steps = case.steps
    yield from (evolve(case, steps=steps[:count]) for count in range(1, len(steps)))
    for length in (2, 1):
        for start in range(1, len(steps) - length):
            yield evolve(case, steps=steps[:start] + steps[start + length :])
    yield from (evolve(case, spec=spec) for spec in simpler_specs(case.spec or {}))


def describe(case: SpecSteps, answer: list[StepOutcome] | Failure, violation: Violation | None) -> list[str]:
    lines = [f"spec   {show(case.spec)}"]
    if isinstance(answer, Failure):
        return [*lines, f"steps  {', '.join(case.steps)}: {answer.type}"]
    taken = [
        f"{step} ({outcome['error']['type']})" if "error" in outcome else step
        for step, outcome in zip(case.steps, answer, strict=False)
    ]
    return [*lines, f"steps  {', '.join(taken)}"]


add_operation(
    Operation(
        case=SpecSteps,
        result=list[StepOutcome],
        cases=800,
        generate=spec_case,
        validate=_validate,
        outside=outside,
        read_answer=_read_answer,
        check_dialect=spec_dialect,
        study=SpecRun,
        reference=lambda changes, playing: partial(answer_spec, system_for(changes, playing)),
        traits=traits,
        extreme=extreme,
        incidental=frozenset({"range", "options"}),
        classes=lambda case: case.steps[1:],
        family=SPECS,
        steps=lambda case: len(case.steps),
        shrinks=shrinks,
        exact=False,
        describe=describe,
    )
)
