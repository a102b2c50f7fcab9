"""The `upgrade` operation, which no adapter answers: `fitlaws.upgrade` puts it to two of them as `spec`.

A generated case has only a spec, for the old version to store. One that is saved also has the `record` that
the old version made of it, so that the new version alone can replay it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Failure, Operation, Violation
from fitlaws.core.source import Source
from fitlaws.core.wire import Case, show
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.limits import spec_limits
from fitlaws.domains.specs.neutral import read_spec
from fitlaws.domains.specs.shrinking import simpler_specs, spec_traits
from fitlaws.domains.specs.spec.generate import SpecWriter
from fitlaws.domains.specs.spec.operation import SPEC, check_demands
from fitlaws.domains.specs.upgrade.laws import LAWS


def generate(source: Source, dialect: Dialect) -> Case:
    return {"op": "upgrade", "spec": SpecWriter(source, spec_dialect(dialect), nonsense=0.5).spec()}


def read(case: Case) -> Case:
    shape.record(case, "", ["op", "spec"], ["record"])
    read_spec(case["spec"], "spec")
    if "record" in case:
        record = shape.record(case["record"], "record", ["by", "stored", "meant"])
        shape.text(record["by"], "record.by")
        shape.text(record["stored"], "record.stored")
        if record["meant"] is not None:
            check_demands(record["meant"], "record.meant")
    return case


def outside(case: Case, dialect: Dialect) -> str | None:
    return None if "record" in case else next(spec_limits(case["spec"], spec_dialect(dialect)), None)


def shrinks(case: Case, leaps: bool) -> Iterator[Case]:
    return ({"op": "upgrade", "spec": spec} for spec in simpler_specs(case["spec"]))


def describe(case: Case, answer: Any, violation: Violation | None) -> list[str]:
    record = case.get("record") if isinstance(answer, Failure) else answer["record"]
    stored = [f"stored by {record['by']} as {show(record['stored'], 70)}"] if record else []
    return [f"spec   {show(case['spec'])}", *stored]


UPGRADE = Operation(
    name="upgrade",
    laws=LAWS,
    cases=500,
    generate=generate,
    read=read,
    outside=outside,
    check_answer=lambda case, answer, dialect: None,  # It is made of `spec` results that were checked.
    traits=lambda case: frozenset(spec_traits(case["spec"])),
    incidental=SPEC.incidental,
    family=SPEC.family,
    shrinks=shrinks,
    describe=describe,
)
