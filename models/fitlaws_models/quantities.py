"""Quantities: text such as `1.5Gi`, `250m` or `12e6`, read as a whole count of some small unit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction

from attrs import frozen

DECIMAL_UNITS = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
"""Unit → power of 10."""
BINARY_UNITS = {"Ki": 10, "Mi": 20, "Gi": 30, "Ti": 40, "Pi": 50, "Ei": 60}
"""Unit → power of 2."""

_PARTS = re.compile(r"([+-]?)([0-9.]*)(?:[eE]([+-]?[0-9]+)|([A-Za-z]*))")


class QuantityError(ValueError):
    """Text that is no quantity, or whose value the reader does not take."""


@frozen
class QuantityReader:
    """The reference. Each step is a method of its own, so that a mutant can get exactly one wrong."""

    limit: int = 2**63 - 1
    rounding: str = "up"
    """"down" goes toward zero and "refuse" refuses. Anything else goes away from zero."""
    overflow: str = "refuse"
    """Or "saturate"."""
    sum_overflow: str = "refuse"

    def count(self, text: str, places: int) -> int:
        """How many units of 10^-places the text stands for: `1.5` is 1500 at 3 places."""
        return self.bound(self.whole(self.value(text) * 10**places), self.overflow)

    def total(self, counts: Iterable[int]) -> int:
        return self.bound(sum(counts), self.sum_overflow)

    def show(self, count: int, places: int) -> str:
        """Text that reads back as this count. Any such text is right; this is the plainest."""
        return f"{count}e-{places}"

    def value(self, text: str) -> Fraction:
        parts = _PARTS.fullmatch(text)
        if not parts:
            raise QuantityError(f"{text!r} is not a number followed by a unit or an exponent")
        sign, digits, exponent, unit = parts.groups()
        if exponent is None:
            factor = self.factor(unit)
        else:
            # Any count is far out of range by then, and 10 to a power of billions would never be ready.
            far = len(digits) + 400
            factor = Fraction(10) ** max(-far, min(self.exponent(exponent), far))
        magnitude = self.number(digits) * factor
        return -magnitude if sign == "-" else magnitude

    def number(self, digits: str) -> Fraction:
        before, _, after = digits.partition(".")
        if not (before + after).isdigit():
            raise QuantityError(f"{digits!r} is not a number")
        return Fraction(int(before + after), 10 ** len(after))

    def exponent(self, digits: str) -> int:
        return int(digits)

    def factor(self, unit: str) -> Fraction:
        if unit in BINARY_UNITS:
            return Fraction(2) ** BINARY_UNITS[unit]
        if unit and unit not in DECIMAL_UNITS:
            raise QuantityError(f"{unit!r} is not a unit")
        return Fraction(10) ** DECIMAL_UNITS.get(unit, 0)

    def whole(self, amount: Fraction) -> int:
        if amount.denominator == 1 or self.rounding == "down":
            return math.trunc(amount)
        if self.rounding == "refuse":
            raise QuantityError("the quantity is finer than the unit of counting")
        return math.ceil(amount) if amount > 0 else math.floor(amount)

    def bound(self, count: int, overflow: str) -> int:
        if abs(count) <= self.limit:
            return count
        if overflow == "refuse":
            raise QuantityError(f"the quantity is beyond {self.limit}")
        return self.limit if count > 0 else -self.limit
