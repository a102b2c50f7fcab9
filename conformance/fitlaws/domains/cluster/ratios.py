"""Exact arithmetic on an amount's numerator and denominator. `Fraction` takes many times as long."""

from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import cast

from mypy_extensions import mypyc_attr

from fitlaws.core.wire import Number, exact


@lru_cache(maxsize=4096)
def _fraction(top: int, bottom: int) -> Number:
    return exact(Fraction(top, bottom))


def quotient(top: int, bottom: int) -> Number:
    return top if bottom == 1 else _fraction(top, bottom)


def terms(number: Number) -> tuple[int, int]:
    if isinstance(number, int):
        return number, 1
    return number.as_integer_ratio()


def _common(one: int, other: int) -> int:
    return one if not one % other else other if not other % one else lcm(one, other)


def over_one_denominator(numbers: list[Number]) -> tuple[list[int], int]:
    if all(isinstance(it, int) for it in numbers):
        return cast("list[int]", numbers), 1
    pairs, common = [terms(it) for it in numbers], 1
    for _, bottom in pairs:
        common = _common(common, bottom)
    return [top * (common // bottom) for top, bottom in pairs], common


@mypyc_attr(acyclic=True, free_list_len=1)
class Ratio:
    """A running total. It is not kept in lowest terms."""

    def __init__(self, number: Number) -> None:
        self._top, self._bottom = (number, 1) if isinstance(number, int) else terms(number)

    def add(self, number: Number) -> None:
        if isinstance(number, int):
            self._top += number * self._bottom
        else:
            top, bottom = terms(number)
            self._add(top, bottom)

    def take(self, other: "Ratio") -> None:
        self._add(-other._top, other._bottom)

    def _add(self, top: int, bottom: int) -> None:
        if bottom == self._bottom:
            self._top += top
        else:
            common = _common(self._bottom, bottom)
            self._top = self._top * (common // self._bottom) + top * (common // bottom)
            self._bottom = common

    def compare(self, number: Number) -> int:
        """Above zero if this is the greater, and below if it is the less."""
        if isinstance(number, int):
            return self._top - number * self._bottom
        top, bottom = terms(number)
        return self._top * bottom - top * self._bottom

    def number(self) -> Number:
        return quotient(self._top, self._bottom)
