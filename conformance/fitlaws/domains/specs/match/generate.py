"""Generates `match` cases: an offer that only just does for its specs, or that only just does not."""

from __future__ import annotations

from fractions import Fraction

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Number, exact
from fitlaws.domains.specs.cases import Match
from fitlaws.domains.specs.dialect import Kind, SpecDialect, spec_dialect
from fitlaws.domains.specs.meaning import ANY, Bounds, Meaning, is_present, meaning
from fitlaws.domains.specs.neutral import SECTIONS, Written, section
from fitlaws.domains.specs.spec.generate import SMALL, SpecWriter, on_step


def match_case(source: Source, dialect: Dialect) -> Match:
    chosen = spec_dialect(dialect)
    writer = SpecWriter(source, chosen, nonsense=0.25)
    combined = chosen.combine and source.feature("combined", 0.4)
    if combined:
        writer.density = 0.25  # Two specs that say much would rarely have an offer in common.
    specs = [writer.request()]
    if combined:
        specs.append(writer.about(_mentioned(specs)) if source.chance(0.7) else writer.request())
    return Match(specs, offer_near(source, specs, chosen))


def offer_near(source: Source, specs: list[Written], dialect: SpecDialect) -> Written:
    """Aims to satisfy every spec in all but at most one respect, so that this one decides the answer."""
    wanted = [meaning(spec, dialect) for spec in specs]
    names = [*dialect.kinds, *dialect.attributes]
    stated = _mentioned(specs)
    stray = (
        source.pick(source.pick((stated or names, stated or names, names))) if source.chance(0.65) else None
    )
    shares = _shares(source, dialect)
    taken = source.between(1, shares) if shares > 1 and source.chance(0.5) else shares
    resources: dict[str, Number] = {}
    for name, kind in sorted(dialect.kinds.items(), key=lambda entry: entry[1].of is not None):
        if not is_present(kind, resources):
            continue
        bounds = [each.bounds[name] or ANY for each in wanted]
        amount = _at_an_edge(source, bounds, kind) if name == stray else _within(source, bounds, kind)
        if dialect.details(name) and all(each.admit(0) for each in bounds) and source.chance(0.4):
            amount = 0
        amount = _offered(amount, kind, taken, shares)
        if amount or source.chance(0.5):
            resources[name] = amount
    offer: Written = {"resources": resources}
    offer["attributes"] = _attributes(source, wanted, resources, stray, dialect)
    return offer | {"shares": shares} if shares > 1 else offer


def _mentioned(specs: list[Written]) -> list[str]:
    return [name for spec in specs for part in SECTIONS for name in section(spec, part)]


def _shares(source: Source, dialect: SpecDialect) -> int:
    if not dialect.routes_of("share") or not source.feature("shares", 0.4):
        return 1
    shares = source.between(2, 4)
    splits = all(kind.least * shares <= kind.most for kind in dialect.kinds.values() if kind.divided)
    return shares if splits else 1


def _within(source: Source, bounds: list[Bounds], kind: Kind) -> Number:
    low = max(each.low for each in bounds)
    high = min((each.high for each in bounds if each.high is not None), default=kind.most)
    more = on_step(low + source.pick(SMALL), kind)
    return min(source.pick((low, low, more, more, high)), high)


def _at_an_edge(source: Source, bounds: list[Bounds], kind: Kind) -> Number:
    low, high = source.pick(bounds)
    below = [low - kind.step, 0] if low else []
    above = [] if high is None else [high + kind.step, high + kind.step, high]
    return source.pick([*below, *above] or [0])


def _offered(amount: Number, kind: Kind, taken: int, shares: int) -> Number:
    """The whole machine's amount, if `taken` of its shares are to have about `amount`."""
    if shares == 1 or not kind.divided:
        return exact(min(max(amount, kind.least), kind.most))
    largest = kind.most // (kind.step * shares) * kind.step
    share = on_step(Fraction(max(amount, 0), taken), kind)
    return exact(min(max(share, kind.least), largest) * shares)


def _attributes(
    source: Source,
    wanted: list[Meaning],
    resources: dict[str, Number],
    stray: str | None,
    dialect: SpecDialect,
) -> dict[str, str]:
    offered = {}
    for name, attribute in dialect.attributes.items():
        if not is_present(attribute, resources):
            continue
        possible = [*attribute.values, None] if attribute.optional else [*attribute.values]
        allowed = [value for value in possible if all(value in each.allowed[name] for each in wanted)]
        value = source.pick(allowed if allowed and name != stray else possible)
        if value is not None:
            offered[name] = value
    return offered
