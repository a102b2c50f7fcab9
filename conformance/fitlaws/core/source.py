"""The source of choices that every generator is written against.

One generator thus serves Hypothesis (`fitlaws.strategies`) and the much faster seeded search. Choices are
ordered: 0, the first option and False are the simplest, which is the way that Hypothesis shrinks.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TypeVar

from mypy_extensions import mypyc_attr

T = TypeVar("T")


@mypyc_attr(allow_interpreted_subclasses=True)
class Source(ABC):
    constant = 0
    """If above 0, an amount that the system's code names, and that this case should often have."""

    @abstractmethod
    def below(self, limit: int) -> int:
        """A number from 0 up to, but not including, `limit`."""

    @abstractmethod
    def chance(self, probability: float) -> bool: ...

    def between(self, low: int, high: int) -> int:
        """A number from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        """Up to `count` different options, in any order."""
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(min(count, len(left)))]

    def feature(self, name: str, probability: float) -> bool:
        """Whether this case may use a feature. Ask once a case, and name it after the trait it brings.

        A search may pin features on or off: diagnosis does, to draw cases that resemble a finding.
        """
        return self.chance(probability)

    def size(self, usual: int) -> int:
        """The upper limit on a length. A long search raises it."""
        return usual


class RandomSource(Source):
    """Seeded choices. `pin` may decide a feature, or return None to leave it to chance."""

    def __init__(self, seed: int | str, pin: Callable[[str], bool | None] | None = None) -> None:
        self._rng = Random(seed)
        self._random = self._rng.random
        self._pin = pin

    def below(self, limit: int) -> int:
        return int(self._random() * limit) if limit < 1 << 32 else self._rng.randrange(limit)

    def between(self, low: int, high: int) -> int:
        limit = high - low + 1
        return low + (int(self._random() * limit) if limit <= 1 << 16 else self.below(limit))

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        left, random = list(options), self._random
        chosen, size = [], len(left)
        for remaining in range(size, size - count if count < size else 0, -1):
            chosen.append(left.pop(int(random() * remaining)))
        return chosen

    def feature(self, name: str, probability: float) -> bool:
        pinned = self._pin(name) if self._pin else None
        return self._random() < probability if pinned is None else pinned


def without_some(values: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """For shrinking: the values with ever smaller runs cut out, later ones first."""
    size = len(values) // 2 or 1
    while size:
        for start in reversed(range(0, len(values), size)):
            yield (*values[:start], *values[start + size :])
        size //= 2
