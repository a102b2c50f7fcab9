"""Simpler specs and offers, and the traits that remain in the simplest.

Every move removes something or takes an amount down the order of `_rank`, so shrinking ends.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from fitlaws.core.wire import Data, Number
from fitlaws.domains.specs.dialect import MOST
from fitlaws.domains.specs.meaning import structure
from fitlaws.domains.specs.neutral import (
    SECTIONS,
    Condition,
    Need,
    Single,
    Written,
    amounts,
    conditions,
    needs,
    section,
    split_unit,
)


def spec_traits(spec: Written) -> set[str]:
    traits = set(structure(spec))
    for _, need in needs(spec):
        if isinstance(need, dict):
            traits.add("range")
        for amount in amounts(need):
            traits.update(_amount_traits(amount))
    if any(isinstance(condition, dict) and "not_in" in condition for _, condition in conditions(spec)):
        traits.add("not-in")
    return traits


def _amount_traits(amount: Single) -> Iterator[str]:
    number, unit = split_unit(amount)
    if unit:
        yield "unit"
    if number is None:
        yield "non-finite"
    elif number <= 0:
        yield "negative" if number else "zero"
    elif number > MOST:
        yield "huge"
    elif number.denominator != 1:
        yield "fraction"


def without(entries: Data, key: str) -> Data:
    return {other: value for other, value in entries.items() if other != key}


def with_entries(part: Written, name: str, entries: Data) -> Written:
    """The part with a section replaced, or left out rather than empty."""
    return {**part, name: entries} if entries else without(part, name)


def simpler_specs(spec: Written) -> Iterator[Written]:
    groups = spec.get("groups") or []
    for group in groups:
        yield {key: value for key, value in spec.items() if key == "options"} | group
    yield from (without(spec, key) for key in spec)
    if len(groups) > 1:
        yield from ({**spec, "groups": groups[:index] + groups[index + 1 :]} for index in range(len(groups)))
    for index, group in enumerate(groups):
        for simpler in simpler_specs(group):
            yield {**spec, "groups": [*groups[:index], simpler, *groups[index + 1 :]]}
    for name in (*SECTIONS, "options"):
        entries = section(spec, name)
        yield from (with_entries(spec, name, without(entries, key)) for key in entries)
    for name, simplify in (("resources", simpler_needs), ("attributes", _simpler_conditions)):
        entries = section(spec, name)
        for key, value in entries.items():
            yield from ({**spec, name: {**entries, key: simpler}} for simpler in simplify(value))


def simpler_needs(need: Need) -> Iterator[object]:
    if not isinstance(need, dict):
        yield from _simpler_amounts(need)
        return
    yield from dict.fromkeys([1, *amounts(need)])
    if len(need) == 2:
        yield from (without(need, bound) for bound in need)
        yield from (
            each for each in ({"min": 1, "max": 2}, {"min": 2, "max": 1}) if _size(each) < _size(need)
        )
    for bound, amount in need.items():
        yield from ({**need, bound: simpler} for simpler in _simpler_amounts(amount))


def _simpler_amounts(amount: Single) -> Iterator[Single]:
    number, unit = split_unit(amount)
    candidates: list[Single] = [1, 2, 3, 4, 8, 0, -1, "inf"]
    if number is not None:
        candidates += [number, int(number), int(number) // 2]
    if unit:
        candidates += [f"1{unit}", f"1024{unit}"]
    yield from (each for each in dict.fromkeys(candidates) if _rank(each) < _rank(amount))


def _rank(amount: Single) -> tuple[int, Number]:
    """Whole numbers from 1 up are the simplest, and then come ever odder amounts."""
    number, unit = split_unit(amount)
    if number is None:
        return 8, int(amount != "inf")
    odd = [number < 0, number.denominator != 1, number == 0, True]
    return 3 - odd.index(True) + (4 if unit else 0), -number if number < 0 else number


def _size(need: Mapping[str, Single]) -> list[tuple[int, Number]]:
    return sorted(map(_rank, need.values()), reverse=True)


def _simpler_conditions(condition: Condition) -> Iterator[Condition]:
    if not isinstance(condition, dict):
        return
    for form, values in condition.items():
        yield from values
        if len(values) > 1:
            yield from ({form: [other for other in values if other != value]} for value in values)


def simpler_offers(offer: Written) -> Iterator[Written]:
    has, attributes = offer["resources"], offer["attributes"]
    if "shares" in offer:
        yield without(offer, "shares")
    if offer.get("shares", 2) > 2:
        halves = {kind: 2 * -(-amount // 2) for kind, amount in has.items()}
        yield {**offer, "resources": halves, "shares": 2}
    for kind in has:
        # What describes a kind must go with it, and only the dialect knows what does.
        yield from ({**offer, "resources": rest, "attributes": kept} for rest, kept in _less(offer, kind))
    yield from ({**offer, "attributes": without(attributes, name)} for name in attributes)
    for kind, amount in has.items():
        smaller = dict.fromkeys([1, 2, 4, 8, 16, 100, 1024, int(amount) // 2, int(amount)])
        yield from ({**offer, "resources": {**has, kind: each}} for each in smaller if 0 < each < amount)


def _less(offer: Written, kind: str) -> Iterator[tuple[Data, Data]]:
    rest, attributes = without(offer["resources"], kind), offer["attributes"]
    for resources in (rest, *(without(rest, other) for other in rest)):
        yield resources, attributes
        if attributes:
            yield resources, {}
        if len(attributes) > 1:
            yield from ((resources, {name: value}) for name, value in attributes.items())
