"""The cases that last reached new code. A guided search edits them, the latest first."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from attrs import define

from fitlaws.core.operation import Case
from fitlaws.core.registry import read_case
from fitlaws.core.source import Source
from fitlaws.core.wire import decode
from fitlaws.coverage.guide import FIRST_RUN
from fitlaws.errors import Invalid
from fitlaws.fuzz.corpus import LIMIT, CorpusEntry

_AT_ONCE = 4
"""Edits of a lead in one turn."""
_CASES_PER_TURN, _MOST_TURNS = 10, 2000
"""A line that took more cases to reach is worth more turns."""


@define
class _Lead:
    text: bytes
    turns: int


class Leads:
    """Those of one operation."""

    def __init__(self) -> None:
        self._due: deque[_Lead] = deque(maxlen=LIMIT)
        self._spent: deque[_Lead] = deque(maxlen=LIMIT)
        self._other_seconds = 0.0
        self.credit = 0.0
        """In seconds."""

    def add(self, entry: CorpusEntry, cases_so_far: int) -> None:
        worth = cases_so_far // _CASES_PER_TURN if max(entry.marks) >= FIRST_RUN else 0
        self._due.append(_Lead(entry.case, min(1 + worth, _MOST_TURNS)))

    def have_turn(self, other_seconds: float) -> bool:
        """They get as much time as all other cases while any is due, and a tenth of that otherwise."""
        earned, self._other_seconds = other_seconds - self._other_seconds, other_seconds
        self.credit += earned * (1 if self._due else 0.1 if self._spent else 0)
        return self.credit > 0

    def edits(self, count: int, source: Source) -> Iterator[Case]:
        """About so many drafts, which may be invalid."""
        for _ in range(1 + count // _AT_ONCE):
            with suppress(Invalid, ValueError):  # Another machine, or another release, may have written it.
                parent = read_case(decode(self._next(source).text))
                if further := parent.operation.family.further:
                    yield from (further(parent, source) for _ in range(_AT_ONCE))

    def _next(self, source: Source) -> _Lead:
        if not self._due:
            return source.pick(self._spent)
        lead = self._due[place := -1 - source.below(min(len(self._due), 8))]
        lead.turns -= 1
        if not lead.turns:
            del self._due[place]
            self._spent.append(lead)
        return lead
