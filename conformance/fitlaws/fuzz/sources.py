"""Sources of choices for the long search: a swarm for volume, and tapes for cases worth keeping."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from fitlaws.core.source import RandomSource

_BITS = 24
"""A tape's numbers are multiples of 2^-24, which four bytes hold exactly."""
_STEP = 2.0**-_BITS
_LAST = 1 - _STEP


class Swarm(RandomSource):
    """Random choices in which, batch by batch, some features are off, some are common, and sizes grow.

    Features crowd each other out: a ledger never fills while tasks keep finishing. Leaving some out
    altogether reaches states that the usual mix all but never does.
    """

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.rng = self._rng
        self.growth = 1
        self._usual = True
        self._odds: dict[str, float] = {}

    def regroup(self, growth: int, usual: bool) -> None:
        """Begin a batch. If `usual`, each feature keeps the odds that its generator gives it."""
        self.growth, self._usual = growth, usual
        self._odds.clear()

    def feature(self, name: str, probability: float) -> bool:
        if (odds := self._odds.get(name)) is None:
            odds = self._odds[name] = probability if self._usual else self.pick((0.0, 0.0, probability, 0.9))
        return self._random() < odds

    def size(self, usual: int) -> int:
        return usual * self.growth


class Tape(RandomSource):
    """Plays recorded choices, then goes on with the swarm's and records those.

    Each choice is recorded as a number in [0, 1), whatever it was for. Every tape therefore makes a valid
    case, however it is cut and spliced, and whichever release of the generators reads it.
    """

    def __init__(self, swarm: Swarm, growth: int, numbers: Sequence[float] = (), constant: int = 0) -> None:
        self._swarm = swarm
        self.growth, self.constant = growth, constant
        self._numbers = list(numbers)
        self._position = 0
        self._random = self._next

    @property
    def played(self) -> list[float]:
        return self._numbers[: self._position]

    def _next(self) -> float:
        position = self._position
        self._position = position + 1
        if position == len(self._numbers):
            self._numbers.append(self._swarm.rng.getrandbits(_BITS) * _STEP)
        return self._numbers[position]

    def below(self, limit: int) -> int:
        if limit <= 1 << 16:
            return int(self._next() * limit)
        number, words = 0, limit.bit_length() // _BITS + 2
        for _ in range(words):
            number = number << _BITS | int(self._next() / _STEP)
        return number * limit >> _BITS * words

    def feature(self, name: str, probability: float) -> bool:
        if self._position == len(self._numbers):
            self._numbers.append(0.0 if self._swarm.feature(name, probability) else _LAST)
        return self._next() < probability

    def size(self, usual: int) -> int:
        return usual * self.growth


def mutate(numbers: Sequence[float], other: Sequence[float], rng: Random) -> list[float]:
    """A tape after a few edits. `other` lends a piece to some of them."""
    tape = list(numbers)
    for _ in range(rng.choice((1, 1, 2, 4))):
        start = int(rng.random() * len(tape))
        end = start + 1 + int(rng.random() * 12)
        edit = rng.random()
        if edit < 0.35:
            tape[start : start + 1] = [rng.getrandbits(_BITS) * _STEP]
        elif edit < 0.5:
            tape[start : start + 1] = [rng.choice((0.0, _LAST))]
        elif edit < 0.6:
            del tape[start:end]
        elif edit < 0.7:
            tape[start:start] = tape[start:end]
        elif edit < 0.8:
            tape[start:] = other[start:]
        else:
            del tape[max(start, len(tape) // 2) :]  # The same beginning, with a new end.
    return tape
