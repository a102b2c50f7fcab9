"""The choices under a dialect's `quantity` key."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from attrs import evolve, fields_dict, frozen

from fitlaws.core import codec, shape
from fitlaws.core.dialect import MAX_AMOUNT, Choice, Dialect
from fitlaws.core.wire import Data
from fitlaws.errors import Invalid
from fitlaws_models.quantities import BINARY_UNITS, DECIMAL_UNITS

UNITS = (*DECIMAL_UNITS, *BINARY_UNITS)
MAX_PLACES = 18

QUANTITY = Choice[Data]("quantity", Data, {}, reference={"overflow": "saturate", "sum": "saturate"})


@frozen
class Notation:
    """What a system reads, and what it does at the edges. docs/quantities.md explains each choice."""

    limit: int = 0
    """The dialect's `max_amount`."""
    places: tuple[int, ...] = (0, 3)
    units: tuple[str, ...] = UNITS
    fine_units: bool = True
    decimals: bool = True
    exponents: bool = True
    negative: bool = True
    rounding: Literal["up", "down", "either", "refuse"] = "up"
    overflow: Literal["refuse", "saturate"] = "refuse"
    sum: Literal["refuse", "saturate", "unsupported"] = "refuse"
    print: bool = True

    def units_at(self, places: int) -> list[str]:
        return [unit for unit in self.units if self.fine_units or DECIMAL_UNITS.get(unit, 0) >= -places]


codec.FIELDS[Notation] = tuple(fields_dict(Notation))[1:]


@lru_cache(maxsize=32)
def notation_of(dialect: Dialect) -> Notation:
    notation = codec.read(dialect[QUANTITY], Notation, "dialect.quantity")
    if not [read_places(places, "dialect.quantity.places") for places in notation.places]:
        raise Invalid("dialect.quantity.places", "needs at least one number of places")
    for unit in notation.units:
        shape.one_of(unit, "dialect.quantity.units", UNITS)
    return evolve(notation, limit=dialect[MAX_AMOUNT])


def read_places(value: object, place: str) -> int:
    places = shape.whole(value, place)
    if places > MAX_PLACES:
        raise Invalid(place, f"at most {MAX_PLACES} decimal places are supported")
    return places
