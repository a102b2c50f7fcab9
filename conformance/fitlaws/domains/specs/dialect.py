"""The choices under a dialect's `spec` key."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from typing import Any

from attrs import fields_dict, frozen

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Number, show_number
from fitlaws.domains.specs import neutral
from fitlaws.errors import Invalid

ODDITIES = ("null", "empty", "zero", "negative", "non-finite", "inexact", "huge", "inverted")
FEATURES = (*ODDITIES, "attributes", "options", "groups", "both-levels")
MOST = 65536


@frozen(kw_only=True)
class Kind:
    default: Any
    implied: Any
    null: str
    step: Number
    units: Mapping[str, Number]
    least: Number
    most: Number
    of: str | None
    divided: bool


@frozen(kw_only=True)
class Attribute:
    values: tuple[str, ...]
    forms: tuple[str, ...]
    of: str | None
    optional: bool
    inferred: bool


@frozen(eq=False, kw_only=True)
class SpecDialect:
    kinds: Mapping[str, Kind]
    attributes: Mapping[str, Attribute]
    options: Mapping[str, list[Any]]
    ranges: bool
    number: str
    groups: str
    steps: tuple[str, ...]
    routes: Mapping[str, str]
    combine: bool
    accepts: frozenset[str]
    refuses: frozenset[str]

    @property
    def main_route(self) -> str:
        return next(iter(self.routes))

    def routes_of(self, sort: str) -> list[str]:
        return [route for route, its_sort in self.routes.items() if its_sort == sort]

    def details(self, kind: str) -> list[str]:
        """The kinds and attributes that describe `kind`."""
        return self._details[kind]

    @cached_property
    def _details(self) -> dict[str, list[str]]:
        named: dict[str, Kind | Attribute] = {**self.kinds, **self.attributes}
        return {kind: [name for name, detail in named.items() if detail.of == kind] for kind in self.kinds}


@lru_cache(maxsize=64)
def spec_dialect(dialect: Dialect) -> SpecDialect:
    """Raises `Invalid`, naming the choice."""
    given = _Choices(dialect.spec, "dialect.spec", SpecDialect)
    kinds = given.table("kinds", {"cpu": {}, "memory": {}})
    routes = given.table("routes", {"whole": "whole"})
    chosen = SpecDialect(
        kinds={name: _read_kind(*entry) for name, entry in kinds.items()},
        attributes={name: _read_attribute(*entry) for name, entry in given.table("attributes", {}).items()},
        options={name: _filled(*entry) for name, entry in given.table("options", {}).items()},
        ranges=given.flag("ranges", False),
        number=given.one_of("number", "at_least", "exactly"),
        groups=given.one_of("groups", "unsupported", "defaulted", "literal"),
        steps=("parse", *given.some_of("steps", neutral.STEPS, neutral.STEPS)),
        routes={name: shape.one_of(*entry, ("whole", "share")) for name, entry in routes.items()},
        combine=given.flag("combine", False),
        accepts=frozenset(given.some_of("accepts", FEATURES)),
        refuses=frozenset(given.some_of("refuses", FEATURES)),
    )
    _check_together(chosen)
    return chosen


def _check_together(chosen: SpecDialect) -> None:
    if not chosen.kinds:
        raise Invalid("dialect.spec.kinds", "at least one kind is needed")
    if ("dump" in chosen.steps) != ("load" in chosen.steps):
        raise Invalid("dialect.spec.steps", "'dump' and 'load' go together")
    if not chosen.routes or chosen.routes[chosen.main_route] != "whole":
        raise Invalid("dialect.spec.routes", "the first route must be a 'whole' one")
    if both := chosen.accepts & chosen.refuses:
        raise Invalid("dialect.spec.refuses", f"{min(both)!r} is in 'accepts' too")
    for name, kind in chosen.kinds.items():
        _check_default(kind.default, kind, chosen, f"dialect.spec.kinds.{name}.default")
        _check_default(kind.implied, kind, chosen, f"dialect.spec.kinds.{name}.implied")
    shape.distinct([*chosen.kinds, *chosen.attributes], "dialect.spec.attributes")
    independent = [name for name, kind in chosen.kinds.items() if kind.of is None]
    tables: dict[str, Mapping[str, Kind | Attribute]] = {
        "kinds": chosen.kinds,
        "attributes": chosen.attributes,
    }
    for table, entries in tables.items():
        for name, entry in entries.items():
            if entry.of is not None:
                shape.one_of(entry.of, f"dialect.spec.{table}.{name}.of", independent)


def _check_default(need: Any, kind: Kind, chosen: SpecDialect, place: str) -> None:
    """Laws write defaults out, so each must be a need that can be sent."""
    if isinstance(need, dict) and not chosen.ranges:
        raise Invalid(place, "a range needs 'ranges'")
    for amount in neutral.amounts(need):
        if amount % kind.step or amount > kind.most:
            raise Invalid(place, f"{show_number(amount)} is no amount that 'step' and 'most' allow")


def _read_kind(value: Any, place: str) -> Kind:
    given = _Choices(value, place, Kind)
    units = {unit: _positive(*entry) for unit, entry in given.table("units", {}).items()}
    for unit in units:
        if not (unit.isascii() and unit.isalpha()):
            raise Invalid(f"{place}.units", f"{unit!r} is not made of letters")
    default = _read_default(*given.get("default", None))
    kind = Kind(
        default=default,
        implied=_read_default(*given.get("implied", default)),
        null=given.one_of("null", "default", "nothing"),
        step=_positive(*given.get("step", 1)),
        units=units,
        least=shape.number(*given.get("least", 0)),
        most=shape.number(*given.get("most", MOST)),
        of=given.name("of"),
        divided=given.flag("divided", True),
    )
    if kind.least % kind.step or kind.most % kind.step or kind.most < max(kind.least, kind.step):
        raise Invalid(place, "'least' and 'most' must be multiples of 'step', in that order, and not both 0")
    return kind


def _read_default(value: Any, place: str) -> Any:
    for amount in neutral.amounts(neutral.read_need(value, place)):
        shape.number(amount, place)
    return value


def _read_attribute(value: Any, place: str) -> Attribute:
    given = _Choices(value, place, Attribute)
    return Attribute(
        values=tuple(shape.texts(_filled(*given.get("values", [])), f"{place}.values")),
        forms=given.some_of("forms", ("in", "not_in")),
        of=given.name("of"),
        optional=given.flag("optional", False),
        inferred=given.flag("inferred", False),
    )


def _positive(value: Any, place: str) -> Number:
    if not shape.number(value, place):
        raise shape.wrong(place, "a number above 0", value)
    return shape.number(value, place)


def _filled(value: Any, place: str) -> list[Any]:
    if not shape.array(value, place):
        raise Invalid(place, "at least one value is needed")
    return shape.array(value, place)


class _Choices:
    """An object whose keys are the fields of `model`. A choice that is null takes its default."""

    def __init__(self, value: Any, place: str, model: Any) -> None:
        self._given = shape.record(value, place, optional=fields_dict(model))
        self._place = place

    def get(self, key: str, default: Any) -> tuple[Any, str]:
        value = self._given.get(key)
        return default if value is None else value, f"{self._place}.{key}"

    def flag(self, key: str, default: bool) -> bool:
        return shape.flag(*self.get(key, default))

    def name(self, key: str) -> str | None:
        value, place = self.get(key, None)
        return None if value is None else shape.text(value, place)

    def one_of(self, key: str, *options: str) -> str:
        return shape.one_of(*self.get(key, options[0]), options)

    def some_of(self, key: str, options: Collection[str], default: Collection[str] = ()) -> tuple[str, ...]:
        value, place = self.get(key, list(default))
        return tuple(shape.one_of(item, place, options) for item in shape.array(value, place))

    def table(self, key: str, default: dict[str, Any]) -> dict[str, tuple[Any, str]]:
        value, place = self.get(key, default)
        return {name: (entry, f"{place}.{name}") for name, entry in shape.mapping(value, place).items()}
