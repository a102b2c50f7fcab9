"""The choices under a dialect's `quantity` key."""

from __future__ import annotations

from functools import lru_cache

from attrs import fields_dict, frozen

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.errors import Invalid
from fitlaws_models.quantities import BINARY_UNITS, DECIMAL_UNITS

UNITS = (*DECIMAL_UNITS, *BINARY_UNITS)
MAX_PLACES = 18

_PLACE = "dialect.quantity"
_OPTIONS = {
    "rounding": ("up", "down", "either", "refuse"),
    "overflow": ("refuse", "saturate"),
    "sum": ("refuse", "saturate", "unsupported"),
}


@frozen
class Notation:
    """What a system reads, and what it does at the edges. docs/quantities.md explains each choice."""

    limit: int
    """The dialect's `max_amount`."""
    places: tuple[int, ...] = (0, 3)
    units: tuple[str, ...] = UNITS
    fine_units: bool = True
    decimals: bool = True
    exponents: bool = True
    negative: bool = True
    rounding: str = "up"
    overflow: str = "refuse"
    sum: str = "refuse"
    print: bool = True

    def units_at(self, places: int) -> list[str]:
        return [unit for unit in self.units if self.fine_units or DECIMAL_UNITS.get(unit, 0) >= -places]


@lru_cache(maxsize=32)
def notation_of(dialect: Dialect) -> Notation:
    known = [name for name in fields_dict(Notation) if name != "limit"]
    declared = shape.record(dict(dialect.quantity), _PLACE, optional=known)
    choices = {name: value for name, value in declared.items() if value is not None}
    for name, value in choices.items():
        place = shape.inside(_PLACE, name)
        if name == "places":
            choices[name] = tuple(read_places(item, place) for item in shape.array(value, place))
            if not value:
                raise Invalid(place, "needs at least one number of places")
        elif name == "units":
            choices[name] = tuple(shape.one_of(item, place, UNITS) for item in shape.array(value, place))
        elif name in _OPTIONS:
            shape.one_of(value, place, _OPTIONS[name])
        else:
            shape.flag(value, place)
    return Notation(dialect.max_amount, **choices)


def read_places(value: object, place: str) -> int:
    places = shape.whole(value, place)
    if places > MAX_PLACES:
        raise Invalid(place, f"at most {MAX_PLACES} decimal places are supported")
    return places
