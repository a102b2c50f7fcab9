"""What a text means, as the laws see it. It shares no code with the reference, which they must judge."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache

from attrs import frozen

from fitlaws.domains.quantities.dialect import Notation

_GRAMMAR = re.compile(
    r"(?P<sign>[+-]?)(?P<digits>[0-9]+\.?[0-9]*|\.[0-9]+)"
    r"(?:[eE](?P<exponent>[+-]?[0-9]+)|(?P<unit>[KMGTPE]i|[numkMGTPE]|))"
)

MAX_LENGTH = 200
FAR = 400
"""With a larger exponent, a text of MAX_LENGTH is far beyond any limit or below any unit."""

WRAPPING_EXPONENTS = range(2**32, 2**32 + 19)
"""The only far exponents that are sent. Cut to 32 bits they are small, so a faulty parser answers at once."""

MALFORMED = ("", "x", "1x", "1.2.3", "--1", "1e", "1MM", "1GiGi", "1i", "1,5", "NaN", "1-")
"""No quantity in any notation that we know. Spaces, `1K` and `1GB` are left out: some systems read them."""
NO_DIGITS = ("Gi", "k", ".", "-", "e3")


@frozen
class Reading:
    sign: str
    digits: str
    exponent: int | None
    unit: str
    value: Fraction
    """Exact, unless `is_far`."""

    @property
    def is_far(self) -> bool:
        return abs(self.exponent or 0) > FAR


@lru_cache(maxsize=4096)
def reading_of(text: str) -> Reading | None:
    """None if the text is no quantity."""
    match = _GRAMMAR.fullmatch(text) if len(text) <= MAX_LENGTH else None
    if not match:
        return None
    unit = match["unit"] or ""
    exponent = None if match["exponent"] is None else int(match["exponent"])
    power = max(-FAR, min(exponent or 0, FAR))
    value = Fraction(f"{match['sign']}{match['digits']}e{power}") * unit_size(unit)
    return Reading(match["sign"], match["digits"], exponent, unit, value)


@lru_cache
def unit_size(unit: str) -> Fraction:
    if unit.endswith("i"):
        return Fraction(1024) ** ("KMGTPE".index(unit[0]) + 1)
    return Fraction(1000) ** ("num_kMGTPE".index(unit or "_") - 3)


def right_counts(amount: Fraction, notation: Notation) -> set[int | None]:
    """Every right answer for an exact number of units. None is a refusal."""
    sign = -1 if amount < 0 else 1
    down, rest = divmod(abs(amount.numerator), amount.denominator)
    if not rest:
        return bounded(sign * down, notation.limit, notation.overflow)
    if notation.rounding == "refuse":
        beyond = down >= notation.limit
        return {None, *bounded(sign * (down + 1), notation.limit, notation.overflow)} if beyond else {None}
    sizes = {"up": [down + 1], "down": [down], "either": [down, down + 1]}[notation.rounding]
    return {count for size in sizes for count in bounded(sign * size, notation.limit, notation.overflow)}


def bounded(count: int, limit: int, overflow: str) -> set[int | None]:
    """Two's complement has room for one more negative number, which a system may use or not."""
    if abs(count) <= limit:
        return {count}
    if overflow == "refuse":
        return {None, count} if count == -limit - 1 else {None}
    return {limit} if count > 0 else {-limit, -limit - 1}


def unsupported(reading: Reading, places: int, notation: Notation) -> str | None:
    """What of a well-formed text the system does not claim to read."""
    if reading.sign and not notation.negative:
        return "a sign"
    if "." in reading.digits and not notation.decimals:
        return "a decimal point"
    if reading.exponent is not None and not notation.exponents:
        return "an exponent"
    if reading.unit and reading.unit not in notation.units_at(places):
        return f"the unit {reading.unit}"
    return None
