"""Other ways to write the same spec."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, cast

from fitlaws.core.wire import Data, Number, decimal_places, show_number
from fitlaws.domains.specs.dialect import Kind, SpecDialect
from fitlaws.domains.specs.meaning import fallback, meaning, meanings, value_of
from fitlaws.domains.specs.neutral import SECTIONS, Need, Single, Written, section

Respell = Callable[[Written, SpecDialect], Written]


def spellings(spec: Written, dialect: SpecDialect) -> Iterator[tuple[str, Written]]:
    """Each differently written spec with the same meaning, after the word for what differs."""
    meant = meanings(spec, dialect)
    for word, respell in RESPELLINGS:
        if spec.get("groups"):
            other = {**spec, "groups": [respell(group, dialect) for group in spec["groups"]]}
        else:
            other = respell(spec, dialect)
        if other != spec and meanings(other, dialect) == meant:
            yield word, other


def with_unit(value: Number, kind: Kind, unit: str) -> str | None:
    """The amount in that unit, if that takes few enough digits for a float to hold."""
    number = Fraction(value) / kind.units[unit]
    if 10**12 % number.denominator or abs(number) * 10 ** decimal_places(number) >= 10**14:
        return None
    return f"{show_number(number)}{unit}"


def _with(part: Written, name: str, entries: Data) -> Written:
    """The part with a section replaced. One that this empties is left out."""
    if entries == section(part, name):
        return part
    return {key: value for key, value in {**part, name: entries}.items() if key != name or entries}


def _each_need(change: Callable[[Need, Kind, SpecDialect], Need]) -> Respell:
    def respell(part: Written, dialect: SpecDialect) -> Written:
        needs = section(part, "resources").items()
        return _with(
            part, "resources", {name: change(need, dialect.kinds[name], dialect) for name, need in needs}
        )

    return respell


def _defaults_written(part: Written, dialect: SpecDialect) -> Written:
    written = dict(section(part, "resources"))
    for name in dialect.kinds:
        if name not in written and (need := fallback(part, name, dialect)) is not None:
            written[name] = need
    return _with(part, "resources", written)


def _defaults_left_out(part: Written, dialect: SpecDialect) -> Written:
    stated, unstated = meaning(part, dialect).bounds, meaning({}, dialect).bounds
    needs = section(part, "resources").items()
    kept = {name: need for name, need in needs if need is None or stated[name] != unstated[name]}
    return _with(part, "resources", kept)


def _nulls_left_out(part: Written, dialect: SpecDialect) -> Written:
    for name in SECTIONS:
        entries = _without_nulls(section(part, name))
        part = _with(part, name, {key: _without_nulls(value) for key, value in entries.items()})
    return part


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if item is not None}


def _other_unit(need: Need, kind: Kind, dialect: SpecDialect) -> Need:
    """Amounts with a unit lose it, and plain ones get the smallest."""
    if isinstance(need, dict):
        return {bound: cast("Single", _other_unit(amount, kind, dialect)) for bound, amount in need.items()}
    if need is None or not kind.units:
        return need
    if isinstance(need, str):
        return value_of(need, kind)
    return with_unit(need, kind, min(kind.units, key=kind.units.__getitem__)) or need


def _other_lower_bound(need: Need, kind: Kind, dialect: SpecDialect) -> Need:
    """Up to 4 is the same as from 0 to 4."""
    if not isinstance(need, dict) or need.get("max") is None:
        return need
    if need.get("min") is None:
        return {"min": 0, "max": need["max"]}
    return {"max": need["max"]} if need["min"] == 0 else need


def _as_range(need: Need, kind: Kind, dialect: SpecDialect) -> Need:
    if need is None or isinstance(need, dict) or not dialect.ranges:
        return need
    return {"min": need, "max": need} if dialect.number == "exactly" else {"min": need}


def _as_lists(part: Written, dialect: SpecDialect) -> Written:
    listed = {}
    for name, condition in section(part, "attributes").items():
        single = isinstance(condition, str) and "in" in dialect.attributes[name].forms
        listed[name] = {"in": [condition]} if single else condition
    return _with(part, "attributes", listed)


RESPELLINGS: tuple[tuple[str, Respell], ...] = (
    ("unit", _each_need(_other_unit)),
    ("open bound", _each_need(_other_lower_bound)),
    ("range", _each_need(_as_range)),
    ("list", _as_lists),
    ("null", _nulls_left_out),
    ("default", _defaults_left_out),
    ("default", _defaults_written),
)
