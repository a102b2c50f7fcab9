"""The `match` operation: whether an offer will do for a spec, or for two combined."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain

from attrs import evolve

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure, Violation
from fitlaws.core.operation import Case, Operation
from fitlaws.core.registry import add_operation
from fitlaws.core.wire import show
from fitlaws.domains.specs.cases import SPECS, Match, SpecSteps, extreme
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.limits import offer_limits, spec_limits
from fitlaws.domains.specs.match.generate import match_case
from fitlaws.domains.specs.match.laws import Fits, Matched
from fitlaws.domains.specs.neutral import STEPS, Written, read_demand, read_offer, section
from fitlaws.domains.specs.reference import answer_match, system_for
from fitlaws.domains.specs.shrinking import simpler_offers, simpler_specs, spec_traits
from fitlaws.errors import Invalid


def _validate(case: Match) -> Match:
    if len(case.specs) not in (1, 2):
        raise Invalid("specs", "expected one spec or two")
    for index, spec in enumerate(case.specs):
        read_demand(spec, f"specs[{index}]")
    return evolve(case, offer=read_offer(case.offer, "offer"))


def outside(case: Match, dialect: Dialect) -> str | None:
    chosen = spec_dialect(dialect)
    if len(case.specs) > 1 and not chosen.combine:
        return "specs are not combined"
    limits = [spec_limits(spec, chosen) for spec in case.specs]
    return next(chain(*limits, offer_limits(case.offer, chosen)), None)


def _read_answer(case: Match, answer: object, dialect: Dialect) -> Fits:
    chosen = spec_dialect(dialect)
    due = list(chosen.routes) if "shares" in case.offer else chosen.routes_of("whole")
    given = shape.record(answer, "result", due, chosen.routes.keys() - due)
    return {route: shape.flag(fits, f"result.{route}") for route, fits in given.items()}


def traits(case: Match) -> frozenset[str]:
    found = set(chain.from_iterable(map(spec_traits, case.specs)))
    if len(case.specs) > 1:
        found.add("combined")
    if "shares" in case.offer:
        found.add("shares")
    return frozenset(found)


def shrinks(case: Match, leaps: bool) -> Iterator[Match]:
    specs, offer = case.specs, case.offer
    if len(specs) > 1:
        yield from (evolve(case, specs=[spec]) for spec in specs)
    for index, spec in enumerate(specs):
        for simpler in simpler_specs(spec):
            changed = [*specs[:index], simpler, *specs[index + 1 :]]
            for following in (offer, *_following(offer, spec, simpler)):
                yield Match(changed, following)
    yield from (evolve(case, offer=simpler) for simpler in simpler_offers(offer))


def _following(offer: Written, spec: Written, simpler: Written) -> Iterator[Written]:
    """A fault at a boundary survives a simpler need only if the offer moves with it."""
    before, after = section(spec, "resources"), section(simpler, "resources")
    changed = [kind for kind in before if kind not in after or after[kind] != before[kind]]
    if len(changed) != 1:
        return
    [kind] = changed
    shares = offer.get("shares", 1)
    for amount in dict.fromkeys([1, 2, 3, 0, shares, 2 * shares, 12, 1200]):
        if amount != offer["resources"].get(kind, 0):
            yield {**offer, "resources": {**offer["resources"], kind: amount}}


def contains(match: Matched, violation: Violation) -> Iterator[tuple[Case, None]]:
    """A spec that is read wrongly is matched wrongly, and that is one fault."""
    steps = [
        step for step in STEPS if step in ("parse", "normalise", "demand") and step in match.chosen.steps
    ]
    return ((SpecSteps(spec=spec, steps=[*steps]), None) for spec in match.specs)


def describe(case: Match, answer: Fits | Failure, violation: Violation | None) -> list[str]:
    lines = [f"spec   {show(spec)}" for spec in case.specs] + [f"offer  {show(case.offer)}"]
    if isinstance(answer, Failure):
        return lines
    verdicts = (f"{route}: {'yes' if fits else 'no'}" for route, fits in answer.items())
    return [*lines, f"fits   {', '.join(verdicts)}"]


add_operation(
    Operation(
        case=Match,
        result=Mapping[str, bool],
        cases=1200,
        generate=match_case,
        validate=_validate,
        outside=outside,
        read_answer=_read_answer,
        check_dialect=spec_dialect,
        study=Matched,
        judges_refusals=True,
        reference=lambda changes, playing: partial(answer_match, system_for(changes, playing)),
        traits=traits,
        extreme=extreme,
        incidental=frozenset({"range", "zero", "shares"}),
        family=SPECS,
        shrinks=shrinks,
        comparable=lambda case, answer: frozenset(route for route, fits in answer.items() if fits),
        contains=contains,
        describe=describe,
    )
)
