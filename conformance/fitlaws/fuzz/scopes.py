"""Sets of cases small enough to try whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from attrs import frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import Source
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import sendable

_OPTIONS = 6


@frozen
class Scope:
    op: str
    name: str
    """What it holds, in words."""
    drafts: Callable[[], Iterable[Case]]

    def cases(self, judge: Judge) -> Iterator[Case]:
        return sendable(judge, self.drafts())


def scopes(op: str, dialect: Dialect) -> list[Scope]:
    """An operation's scopes, the smallest first."""
    listed = [Scope(op, name, drafts) for name, drafts in OPERATIONS[op].scopes.items()]
    name = f"every generated case within 2 choices of the simplest, each among its first {_OPTIONS} options"
    return [*listed, Scope(op, name, partial(_near_simplest, op, dialect, 2))]


class _Simplest(Source):
    """Takes the simplest option of every choice but those in `departures`, which are by position."""

    def __init__(self, departures: dict[int, int]) -> None:
        self._departures = departures
        self.limits: list[int] = []

    def below(self, limit: int) -> int:
        self.limits.append(limit)
        return self._departures.get(len(self.limits) - 1, 0)

    def chance(self, probability: float) -> bool:
        return bool(self.below(2)) if 0 < probability < 1 else probability >= 1


def _near_simplest(op: str, dialect: Dialect, most: int) -> Iterator[Case]:
    level: list[dict[int, int]] = [{}]
    while level:
        plans, level = level, []
        for departures in plans:
            source = _Simplest(departures)
            yield OPERATIONS[op].generate(source, dialect)
            if len(departures) < most:
                for position in range(max(departures, default=-1) + 1, len(source.limits)):
                    options = range(1, min(source.limits[position], _OPTIONS))
                    level += [{**departures, position: option} for option in options]
