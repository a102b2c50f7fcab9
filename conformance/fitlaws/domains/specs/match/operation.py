"""The `match` operation: whether an offer will do for a spec, or for two combined."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Exchange, Failure, Operation, Violation
from fitlaws.core.wire import Case, show
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.limits import offer_limits, spec_limits
from fitlaws.domains.specs.match.generate import match_case
from fitlaws.domains.specs.match.laws import LAWS, Match
from fitlaws.domains.specs.neutral import Written, read_demand, read_offer, section
from fitlaws.domains.specs.shrinking import simpler_offers, simpler_specs, spec_traits
from fitlaws.domains.specs.spec.operation import SPEC
from fitlaws.errors import Invalid


def read(case: Case) -> Case:
    shape.record(case, "", ["op", "specs", "offer"])
    if len(shape.array(case["specs"], "specs")) not in (1, 2):
        raise Invalid("specs", "expected one spec or two")
    for index, spec in enumerate(case["specs"]):
        read_demand(spec, f"specs[{index}]")
    return {**case, "offer": read_offer(case["offer"], "offer")}


def outside(case: Case, dialect: Dialect) -> str | None:
    chosen = spec_dialect(dialect)
    if len(case["specs"]) > 1 and not chosen.combine:
        return "specs are not combined"
    limits = [spec_limits(spec, chosen) for spec in case["specs"]]
    return next(chain(*limits, offer_limits(case["offer"], chosen)), None)


def check_answer(case: Case, answer: Any, dialect: Dialect) -> None:
    chosen = spec_dialect(dialect)
    due = list(chosen.routes) if "shares" in case["offer"] else chosen.routes_of("whole")
    for route, fits in shape.record(answer, "result", due, chosen.routes.keys() - due).items():
        shape.flag(fits, f"result.{route}")


def traits(case: Case) -> frozenset[str]:
    found = set(chain.from_iterable(map(spec_traits, case["specs"])))
    if len(case["specs"]) > 1:
        found.add("combined")
    if "shares" in case["offer"]:
        found.add("shares")
    return frozenset(found)


def shrinks(case: Case, leaps: bool) -> Iterator[Case]:
    specs, offer = case["specs"], case["offer"]
    if len(specs) > 1:
        yield from ({**case, "specs": [spec]} for spec in specs)
    for index, spec in enumerate(specs):
        for simpler in simpler_specs(spec):
            changed = [*specs[:index], simpler, *specs[index + 1 :]]
            for following in (offer, *_following(offer, spec, simpler)):
                yield {**case, "specs": changed, "offer": following}
    yield from ({**case, "offer": simpler} for simpler in simpler_offers(offer))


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


def contains(exchange: Exchange, violation: Violation) -> Iterator[tuple[Case, None]]:
    """A spec that is read wrongly is matched wrongly, and that is one fault."""
    steps = [
        step for step in ("parse", "normalise", "demand") if step in spec_dialect(exchange.dialect).steps
    ]
    return (({"op": "spec", "spec": spec, "steps": steps}, None) for spec in exchange.case["specs"])


def describe(case: Case, answer: Any, violation: Violation | None) -> list[str]:
    lines = [f"spec   {show(spec)}" for spec in case["specs"]] + [f"offer  {show(case['offer'])}"]
    if isinstance(answer, Failure):
        return lines
    verdicts = (f"{route}: {'yes' if fits else 'no'}" for route, fits in answer.items())
    return [*lines, f"fits   {', '.join(verdicts)}"]


MATCH = Operation(
    name="match",
    laws=LAWS,
    cases=1200,
    generate=match_case,
    read=read,
    outside=outside,
    check_answer=check_answer,
    check_dialect=spec_dialect,
    study=Match,
    judges_refusals=True,
    traits=traits,
    incidental=frozenset({"range", "zero", "shares"}),
    family=SPEC.family,
    shrinks=shrinks,
    comparable=lambda answer: frozenset(route for route, fits in answer.items() if fits),
    contains=contains,
    describe=describe,
)
