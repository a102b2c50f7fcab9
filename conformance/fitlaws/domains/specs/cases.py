"""The cases about specs, and their answers."""

from typing import Any, Literal, TypedDict

from attrs import asdict, frozen

from fitlaws.core import codec
from fitlaws.core.operation import Case, Family
from fitlaws.core.registry import trait, traits
from fitlaws.core.wire import is_ordinary
from fitlaws.domains.specs.neutral import Step, Written, amounts, needs, split_unit

trait("both-levels", "needs on two levels")
trait("combined", "two specs combined")
trait("non-finite", "an amount that is not finite")
trait("null", "a null")
trait("reloaded", "a spec that is stored and loaded")
traits("attributes empty fraction groups huge negative not-in options range shares unit zero")

SPECS = Family[Case]()


@frozen(kw_only=True)
class SpecSteps(Case):
    """A case begins with a `spec`. For an upgrade, a request may begin with what was `stored`."""

    op = "spec"
    spec: Written | None = None
    stored: str | None = None
    steps: list[Step]


@frozen
class Match(Case):
    op = "match"
    specs: list[Written]
    offer: Written


class Error(TypedDict):
    type: Literal["refused", "crash"]
    message: str


class StepOutcome(TypedDict, total=False):
    result: Any
    error: Error


@frozen
class Stored:
    """What one version made of a spec."""

    by: str
    stored: str
    meant: list[Written] | None = None


@frozen
class Upgrade(Case):
    """A generated case has only a spec. A saved one has its `record` too, and needs no old version."""

    op = "upgrade"
    spec: Written
    record: Stored | None = None


@frozen
class Upgraded:
    record: Stored
    outcomes: dict[str, StepOutcome]


codec.add_writer(Stored, asdict)
codec.add_writer(SpecSteps, lambda it: asdict(it, recurse=False, filter=lambda _, value: value is not None))


def extreme(case: Case) -> bool:
    """Specs count in cores, devices or megabytes, so 2^24 of anything is beyond any machine."""
    if not case.operation.traits(case).isdisjoint({"negative", "non-finite"}):
        return True
    specs = case.specs if isinstance(case, Match) else [getattr(case, "spec", None) or {}]
    numbers = (split_unit(it)[0] or 0 for spec in specs for _, need in needs(spec) for it in amounts(need))
    return not all(is_ordinary(it) and it <= 2**24 for it in numbers)
