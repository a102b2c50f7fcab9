"""The `upgrade` operation, which no adapter answers: it is put to two of them as `spec`."""

from typing import cast

from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure, Violation
from fitlaws.core.operation import Operation
from fitlaws.core.registry import add_operation
from fitlaws.core.wire import show
from fitlaws.domains.specs.cases import SPECS, SpecSteps, Upgrade, Upgraded, extreme
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.limits import spec_limits
from fitlaws.domains.specs.neutral import read_spec
from fitlaws.domains.specs.shrinking import simpler_specs, spec_traits
from fitlaws.domains.specs.spec.generate import SpecWriter
from fitlaws.domains.specs.spec.operation import check_demands


def _validate(case: Upgrade) -> Upgrade:
    read_spec(case.spec, "spec")
    check_demands(case.record.meant or [] if case.record else [], "record.meant")
    return case


def _outside(case: Upgrade, dialect: Dialect) -> str | None:
    return None if case.record else next(spec_limits(case.spec, spec_dialect(dialect)), None)


def _describe(case: Upgrade, answer: Upgraded | Failure, violation: Violation | None) -> list[str]:
    record = case.record if isinstance(answer, Failure) else answer.record
    stored = [f"stored by {record.by} as {show(record.stored, 70)}"] if record else []
    return [f"spec   {show(case.spec)}", *stored]


add_operation(
    Operation(
        case=Upgrade,
        result=None,
        cases=500,
        generate=lambda source, dialect: Upgrade(
            SpecWriter(source, spec_dialect(dialect), nonsense=0.5).spec()
        ),
        validate=_validate,
        outside=_outside,
        read_answer=lambda case, answer, dialect: cast("Upgraded", answer),  # Its `spec` answers were read.
        traits=lambda case: frozenset(spec_traits(case.spec)),
        extreme=extreme,
        incidental=SpecSteps.operation.incidental,
        family=SPECS,
        shrinks=lambda case, leaps: map(Upgrade, simpler_specs(case.spec)),
        describe=_describe,
    )
)
