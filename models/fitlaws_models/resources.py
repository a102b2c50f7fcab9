"""Discrete and named resources, and the arithmetic on them.

Numbers are `int` or `Fraction`, so every sum is exact. The rules are methods rather than functions only
so that a subclass can change one of them and keep the rest: that is all a mutant is.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

Count: TypeAlias = int | Fraction
Ids: TypeAlias = list[str] | tuple[str, ...]
Amount: TypeAlias = Count | Ids
Resources: TypeAlias = Mapping[str, Amount]
Reservation: TypeAlias = Mapping[str, Count]


def ids_of(amount: Amount | None) -> Ids:
    """The ids in an amount. A number has none."""
    return amount if isinstance(amount, (list, tuple)) else ()


def count_of(amount: Amount | None) -> Count:
    """The number in an amount. Ids, and an absent kind, are no number."""
    return 0 if amount is None or isinstance(amount, (list, tuple)) else amount


class Arithmetic:
    """What resources cover, and how they are taken and given back."""

    def has_resource(self, want: Resources, available: Resources) -> bool:
        """Is all of `want` in `available`?"""
        return all(self.covers(available.get(kind), amount) for kind, amount in want.items())

    def covers(self, have: Amount | None, want: Amount) -> bool:
        """Ids are covered by the same ids, and a number by a number at least as large."""
        if isinstance(want, (list, tuple)):
            return self.includes(ids_of(have), want)
        return self.at_least(count_of(have), want)

    def includes(self, have: Ids, want: Ids) -> bool:
        return set(want) <= set(have)

    def at_least(self, have: Count, want: Count) -> bool:
        return want <= have

    def claim(self, reservation: Reservation, available: Resources) -> Resources | None:
        """The assignment that meets a reservation out of `available`, or None if there is none."""
        assignment: dict[str, Amount] = {}
        for kind, count in reservation.items():
            share = self.select(available.get(kind), count)
            if share is None:
                return None
            assignment[kind] = share
        return assignment

    def select(self, have: Amount | None, count: Count) -> Amount | None:
        """`count` of one kind: that many ids of a named kind, and otherwise the number itself."""
        if not isinstance(have, (list, tuple)):
            return count if self.covers(have, count) else None
        chosen = have[: int(count)]
        return chosen if len(chosen) == count else None

    def consume(self, available: Resources, assignment: Resources) -> Resources:
        """What is left of `available` once `assignment` is taken. A kind that runs out is dropped."""
        left = dict(available)
        for kind, held in assignment.items():
            rest = self.less(left.pop(kind, 0), held)
            if rest:
                left[kind] = rest
        return left

    def less(self, have: Amount, held: Amount) -> Amount:
        if isinstance(have, (list, tuple)):
            return [each for each in have if each not in ids_of(held)]
        return max(have - count_of(held), 0)

    def reclaim(self, available: Resources, assignment: Resources) -> Resources:
        """`available` with `assignment` given back."""
        returned = {kind: self.plus(available.get(kind), held) for kind, held in assignment.items() if held}
        return {**available, **returned}

    def plus(self, have: Amount | None, held: Amount) -> Amount:
        if isinstance(held, (list, tuple)):
            return [*ids_of(have), *held]
        return count_of(have) + held
