"""Faults in reading, printing and adding quantities."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction

from fitlaws.core.registry import mutant
from fitlaws_models.quantities import BINARY_UNITS, QuantityError, QuantityReader


def _wrap(number: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


@mutant("binary-units-decimal", "binary units were powers of 1000", "quantities")
class BinaryUnitsDecimal(QuantityReader):
    def factor(self, unit: str) -> Fraction:
        if unit in BINARY_UNITS:
            return Fraction(1000) ** (BINARY_UNITS[unit] // 10)
        return super().factor(unit)


@mutant("milli-is-mega", "the case of a unit were ignored, so that m means M", "quantities")
class MilliIsMega(QuantityReader):
    def factor(self, unit: str) -> Fraction:
        return super().factor("M" if unit == "m" else unit)


@mutant("quantity-through-float", "the number were read as a float", "quantities")
class QuantityThroughFloat(QuantityReader):
    def number(self, digits: str) -> Fraction:
        return Fraction(repr(float(super().number(digits))))


@mutant("quantity-truncated", "what is finer than the unit of counting were dropped", "quantities")
class QuantityTruncated(QuantityReader):
    def whole(self, amount: Fraction) -> int:
        return math.trunc(amount)


@mutant("negative-rounds-toward-zero", "rounding up ignored the sign", "quantities")
class NegativeRoundsTowardZero(QuantityReader):
    def whole(self, amount: Fraction) -> int:
        return math.ceil(amount) if amount < 0 else super().whole(amount)


@mutant("quantity-wraps", "a count beyond 64 bits wrapped around", "quantities")
class QuantityWraps(QuantityReader):
    def whole(self, amount: Fraction) -> int:
        return _wrap(super().whole(amount), 64)


@mutant("oversized-quantity-zero", "a count beyond the limit became 0", "quantities")
class OversizedQuantityZero(QuantityReader):
    def whole(self, amount: Fraction) -> int:
        return super().whole(amount) if abs(amount) <= self.limit else 0


@mutant("exponent-wraps", "an exponent were cut to 32 bits", "quantities")
class ExponentWraps(QuantityReader):
    def exponent(self, digits: str) -> int:
        return _wrap(int(digits), 32)


@mutant("no-digits-is-zero", "a text without digits meant 0", "quantities")
class NoDigitsIsZero(QuantityReader):
    def value(self, text: str) -> Fraction:
        if not text:
            raise QuantityError("the text is empty")
        return super().value(text)

    def number(self, digits: str) -> Fraction:
        return Fraction() if digits in ("", ".") else super().number(digits)


@mutant("unknown-unit-ignored", "an unknown unit were ignored", "quantities")
class UnknownUnitIgnored(QuantityReader):
    def factor(self, unit: str) -> Fraction:
        try:
            return super().factor(unit)
        except QuantityError:
            return Fraction(1)


@mutant("empty-quantity-crashes", "every text were assumed to have a first character", "quantities")
class EmptyQuantityCrashes(QuantityReader):
    def value(self, text: str) -> Fraction:
        return super().value(text[1:] if text[0] == " " else text)


@mutant("printed-unit-lost", "printing lost any unit above G", "quantities")
class PrintedUnitLost(QuantityReader):
    def show(self, count: int, places: int) -> str:
        digits, power = count, -places
        while digits and digits % 1000 == 0:
            digits, power = digits // 1000, power + 3
        return super().show(count, places) if power < 12 else str(digits)


@mutant("quantity-sum-wraps", "a sum of quantities beyond 64 bits wrapped around", "quantities")
class QuantitySumWraps(QuantityReader):
    def total(self, counts: Iterable[int]) -> int:
        return _wrap(sum(counts), 64)
