"""What a written spec says, by docs/specs.md and a dialect. This is the laws' yardstick."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fitlaws.core.wire import Data, Number, exact, show_number
from fitlaws.domains.specs.dialect import Attribute, Kind, SpecDialect
from fitlaws.domains.specs.neutral import (
    Condition,
    Need,
    Single,
    Written,
    amounts,
    conditions,
    needs,
    parts,
    section,
    split_unit,
)

MEANINGLESS = frozenset({"negative", "non-finite", "inexact", "huge"})
"""A system that accepts such an amount may clip it, round it or read it as a flag."""


class Bounds(NamedTuple):
    low: Number
    high: Number | None

    def admit(self, amount: Number) -> bool:
        return self.low <= amount and (self.high is None or amount <= self.high)

    def __str__(self) -> str:
        if self.low == self.high:
            return f"exactly {show_number(self.low)}"
        if self.high is None:
            return f"at least {show_number(self.low)}" if self.low else "any amount"
        return f"{show_number(self.low)} to {show_number(self.high)}"


ANY = Bounds(0, None)


class Meaning(NamedTuple):
    bounds: dict[str, Bounds | None]
    """For every kind of the dialect. None where an amount is meaningless."""
    allowed: dict[str, frozenset[str | None]]
    """For every attribute, the values that will do. None stands for an offer without it."""


def value_of(amount: Single, kind: Kind) -> Number | None:
    """An amount as a plain number, or None if it is not finite."""
    number, unit = split_unit(amount)
    return number if number is None or unit is None else exact(number * kind.units[unit])


def oddity(amount: Single, kind: Kind) -> str | None:
    value = value_of(amount, kind)
    if value is None:
        return "non-finite"
    if value <= 0:
        return "negative" if value else "zero"
    if value > kind.most:
        return "huge"
    # The same test as `value % step`, without the cost of making a fraction.
    step = kind.step
    return "inexact" if value.numerator * step.denominator % (value.denominator * step.numerator) else None


def features(spec: Written, dialect: SpecDialect) -> Counter[str]:
    """How often the spec has each feature that a dialect can accept or refuse."""
    found = Counter(structure(spec))
    for name, need in needs(spec):
        kind = dialect.kinds[name]
        found.update(filter(None, (oddity(amount, kind) for amount in amounts(need))))
        if isinstance(need, dict) and len(amounts(need)) == 2:
            low, high = value_of(need["min"], kind), value_of(need["max"], kind)
            if low is not None and high is not None and low > high:
                found["inverted"] += 1
    return found


def structure(spec: Written) -> Iterator[str]:
    """The features that do not depend on amounts."""
    yield from _gaps(spec)
    yield from ("attributes" for _, condition in conditions(spec) if condition is not None)
    yield from ("options" for value in section(spec, "options").values() if value is not None)
    if len(parts(spec)) > 1:
        yield "groups"
        if spec.get("resources") or spec.get("attributes"):
            yield "both-levels"


def _gaps(container: Data | list[object]) -> Iterator[str]:
    """A group that says nothing is no gap, just as a spec that says nothing is none."""
    for value in container.values() if isinstance(container, dict) else container:
        if value is None:
            yield "null"
        elif isinstance(value, (dict, list)):
            if not value and isinstance(container, dict):
                yield "empty"
            yield from _gaps(value)


def meanings(spec: Written, dialect: SpecDialect) -> list[Meaning]:
    """One for each group, or the spec's own."""
    if not spec.get("groups"):
        return [meaning(spec, dialect)]
    return [meaning(group, dialect, defaults=dialect.groups == "defaulted") for group in spec["groups"]]


def meaning(part: Written, dialect: SpecDialect, defaults: bool = True) -> Meaning:
    written = section(part, "resources")
    bounds = {}
    for name, kind in dialect.kinds.items():
        need = written.get(name)
        if need is None and defaults:
            need = fallback(part, name, dialect)
        bounds[name] = _bounds(need, kind, dialect.number == "exactly")
    return Meaning(bounds, _allowed(part, dialect))


def fallback(part: Written, name: str, dialect: SpecDialect) -> Need:
    """The need that stands in for a kind which the part leaves out or sets to null."""
    kind = dialect.kinds[name]
    if name in section(part, "resources"):
        return kind.default if kind.null == "default" else None
    if kind.implied is kind.default:
        return kind.default
    return kind.implied if _describes(part, name, dialect) else kind.default


def described(spec: Written, dialect: SpecDialect) -> list[list[str]]:
    """For each part, the kinds of which it mentions a detail, such as the GPUs' memory."""
    return [[name for name in dialect.kinds if _describes(part, name, dialect)] for part in parts(spec)]


def _describes(part: Written, name: str, dialect: SpecDialect) -> bool:
    return not {*section(part, "resources"), *section(part, "attributes")}.isdisjoint(dialect.details(name))


def reported(demand: Written, dialect: SpecDialect) -> Meaning:
    """The meaning of a demand that a system gave. Kinds and attributes of its own are left aside."""
    written = section(demand, "resources")
    bounds = {name: _bounds(written.get(name), kind, False) for name, kind in dialect.kinds.items()}
    return Meaning(bounds, _allowed(demand, dialect))


def _bounds(need: Need, kind: Kind, exactly: bool) -> Bounds | None:
    if need is None:
        return ANY
    if any(oddity(amount, kind) in MEANINGLESS for amount in amounts(need)):
        return None
    if isinstance(need, dict):
        return Bounds(value_of(need.get("min"), kind) or 0, value_of(need.get("max"), kind))
    value = value_of(need, kind)
    return Bounds(value or 0, value if exactly else None)


def _allowed(part: Written, dialect: SpecDialect) -> dict[str, frozenset[str | None]]:
    written = section(part, "attributes")
    return {name: _admitted(written.get(name), each) for name, each in dialect.attributes.items()}


def _admitted(condition: Condition, attribute: Attribute) -> frozenset[str | None]:
    possible = frozenset([*attribute.values, None] if attribute.optional else attribute.values)
    if condition is None:
        return possible
    if isinstance(condition, str):
        return possible & {condition}
    return possible & set(condition["in"]) if "in" in condition else possible - set(condition["not_in"])


def show_values(values: frozenset[str | None]) -> str:
    return " or ".join(sorted(value or "none" for value in values)) or "impossible"


def objection(wanted: Meaning, offer: Written, dialect: SpecDialect) -> tuple[str, str] | None:
    """Why the offer will not do, as a word and a sentence. The meaning must have all its bounds."""
    has = offer["resources"]
    for name, bounds in wanted.bounds.items():
        amount = has.get(name, 0)
        if bounds is not None and is_present(dialect.kinds[name], has) and not bounds.admit(amount):
            word = "too little" if amount < bounds.low else "too much"
            return word, f"{name} is {show_number(amount)} and must be {bounds}"
    for name, allowed in wanted.allowed.items():
        value = offer["attributes"].get(name)
        if is_present(dialect.attributes[name], has) and value not in allowed:
            return "wrong attribute", f"{name} is {value or 'missing'} and must be {show_values(allowed)}"
    return None


def is_present(detail: Kind | Attribute, resources: dict[str, Number]) -> bool:
    """Whether an offer has any of what this kind or attribute describes."""
    return detail.of is None or resources.get(detail.of, 0) > 0
