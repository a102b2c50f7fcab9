"""The choices under a dialect's `spec` key."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias, cast

from attrs import Factory, evolve, field, frozen

from fitlaws.core import codec, shape
from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.wire import Data, Number, show_number
from fitlaws.domains.specs import neutral
from fitlaws.domains.specs.neutral import Need, Step
from fitlaws.errors import Invalid

Feature: TypeAlias = Literal[
    "null", "empty", "zero", "negative", "non-finite", "inexact", "huge", "inverted",
    "attributes", "options", "groups", "both-levels",
]  # fmt: skip
MOST = 65536


_SIZES = {"MB": 1, "GB": 1024}
_REFERENCE = {
    "kinds": {
        "cpu": {"default": 1, "step": Fraction(1, 1000)},
        "memory": {"default": {"min": 512}, "units": _SIZES, "most": 2**20},
        "disk": {"default": {"min": 10}, "null": "nothing", "least": 1, "divided": False},
        "gpu": {"implied": {"min": 1}, "most": 64},
        "gpu_memory": {"of": "gpu", "units": _SIZES, "divided": False},
    },
    "attributes": {
        "vendor": {"values": ["nvidia", "amd"], "of": "gpu", "inferred": True},
        "arch": {"values": ["x86", "arm"], "forms": ["in"]},
        "zone": {"values": ["a", "b", "c"], "forms": ["in", "not_in"], "optional": True},
    },
    "ranges": True,
    "groups": "defaulted",
    "routes": {"offer": "whole", "pool": "whole", "shared": "share"},
    "combine": True,
    "accepts": ["null", "empty", "zero", "huge", "attributes", "groups", "both-levels"],
    "refuses": ["negative", "non-finite", "inexact", "inverted"],
}
SPEC = Choice[Data]("spec", Data, {}, _REFERENCE)

codec.add_type(Need, lambda value, place: neutral.read_need(cast("Need", value), place))
codec.add_type(object, lambda value, place: value)


@frozen(kw_only=True)
class Kind:
    default: Need = None
    implied: Need = field(default=Factory(lambda kind: kind.default, takes_self=True))
    null: Literal["default", "nothing"] = "default"
    step: Number = 1
    units: Mapping[str, Number] = field(factory=dict)
    least: Number = 0
    most: Number = MOST
    of: str | None = None
    divided: bool = True


@frozen(kw_only=True)
class Attribute:
    values: tuple[str, ...]
    forms: tuple[Literal["in", "not_in"], ...] = ()
    of: str | None = None
    optional: bool = False
    inferred: bool = False


@frozen(eq=False, kw_only=True, slots=False)
class SpecDialect:
    kinds: Mapping[str, Kind] = field(factory=lambda: {"cpu": Kind(), "memory": Kind()})
    attributes: Mapping[str, Attribute] = field(factory=dict)
    options: Mapping[str, list[object]] = field(factory=dict)
    ranges: bool = False
    number: Literal["at_least", "exactly"] = "at_least"
    groups: Literal["unsupported", "defaulted", "literal"] = "unsupported"
    steps: tuple[Step, ...] = neutral.STEPS
    routes: Mapping[str, Literal["whole", "share"]] = field(factory=lambda: {"whole": "whole"})
    combine: bool = False
    accepts: tuple[Feature, ...] = ()
    refuses: tuple[Feature, ...] = ()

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
    chosen = codec.read(dialect[SPEC], SpecDialect, "dialect.spec")
    chosen = evolve(chosen, steps=("parse", *chosen.steps))
    lists = {f"options.{name}": it for name, it in chosen.options.items()}
    lists |= {f"attributes.{name}.values": [*it.values] for name, it in chosen.attributes.items()}
    for place in [place for place, values in lists.items() if not values]:
        raise Invalid(f"dialect.spec.{place}", "at least one value is needed")
    for name, kind in chosen.kinds.items():
        _check_kind(kind, f"dialect.spec.kinds.{name}")
    _check_together(chosen)
    return chosen


def _check_together(chosen: SpecDialect) -> None:
    if not chosen.kinds:
        raise Invalid("dialect.spec.kinds", "at least one kind is needed")
    if ("dump" in chosen.steps) != ("load" in chosen.steps):
        raise Invalid("dialect.spec.steps", "'dump' and 'load' go together")
    if not chosen.routes or chosen.routes[chosen.main_route] != "whole":
        raise Invalid("dialect.spec.routes", "the first route must be a 'whole' one")
    if both := set(chosen.accepts) & set(chosen.refuses):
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


def _check_default(need: Need, kind: Kind, chosen: SpecDialect, place: str) -> None:
    """Laws write defaults out, so each must be a need that can be sent."""
    if isinstance(need, dict) and not chosen.ranges:
        raise Invalid(place, "a range needs 'ranges'")
    for amount in [shape.number(it, place) for it in neutral.amounts(need)]:
        if amount % kind.step or amount > kind.most:
            raise Invalid(place, f"{show_number(amount)} is no amount that 'step' and 'most' allow")


def _check_kind(kind: Kind, place: str) -> None:
    for name, size in {"step": kind.step, **{f"units.{unit}": it for unit, it in kind.units.items()}}.items():
        if not size:
            raise shape.wrong(f"{place}.{name}", "a number above 0", size)
    for unit in kind.units:
        if not (unit.isascii() and unit.isalpha()):
            raise Invalid(f"{place}.units", f"{unit!r} is not made of letters")
    if kind.least % kind.step or kind.most % kind.step or kind.most < max(kind.least, kind.step):
        raise Invalid(place, "'least' and 'most' must be multiples of 'step', in that order, and not both 0")
