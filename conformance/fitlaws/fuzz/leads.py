"""The cases that reached new code. A guided search edits them, and stretches the small ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from heapq import heapify, heappush, heapreplace, nsmallest

from attrs import define, field

from fitlaws.core.operation import Case
from fitlaws.core.registry import read_case
from fitlaws.core.source import Source
from fitlaws.core.wire import decode
from fitlaws.coverage.guide import FIRST_RUN
from fitlaws.errors import Invalid
from fitlaws.fuzz.corpus import LIMIT, CorpusEntry

_NEW_COUNT = 0.05
"""What a line that ran a new number of times is worth, beside one that had never run."""


@define(order=True)
class _Lead:
    spent: float
    """The bytes of its edits so far, and of the next, over its worth."""
    step: float = field(order=False)
    text: bytes = field(order=False)


@lru_cache(maxsize=512)
def _read(text: bytes) -> Case | None:
    try:
        return read_case(decode(text))
    except (Invalid, ValueError):  # Another machine, or another release, may have written it.
        return None


class Leads:
    """Those of one operation. Each method gives up to `count` drafts, which may be invalid."""

    def __init__(self) -> None:
        self._heap: list[_Lead] = []
        self._first_runs: deque[_Lead] = deque(maxlen=LIMIT)

    def __bool__(self) -> bool:
        return bool(self._heap)

    def add(self, entry: CorpusEntry, cases_so_far: int) -> None:
        """What took more cases to reach is worth more. Leads get time in proportion to their worth."""
        first_run = max(entry.marks) >= FIRST_RUN
        step = len(entry.case) / ((1 + cases_so_far) * (1 if first_run else _NEW_COUNT))
        heappush(self._heap, lead := _Lead(step, step, entry.case))
        self._first_runs += [lead] * first_run
        if len(self._heap) > 2 * LIMIT:
            self._heap = nsmallest(LIMIT, self._heap, key=lambda it: it.step)
            heapify(self._heap)

    def edits(self, count: int, source: Source) -> Iterator[Case]:
        for _ in range(count):
            lead = self._heap[0]
            lead.spent += lead.step
            heapreplace(self._heap, lead)
            if (case := _read(lead.text)) and (further := case.operation.family.further):
                yield further(case, source)

    def stretches(self, count: int, source: Source) -> Iterator[Case]:
        for _ in range(count):
            rivals = source.pick(self._first_runs or self._heap), source.pick(self._heap)
            case = _read(min((it.text for it in rivals), key=len))
            if case and (stretched := case.operation.family.stretched):
                yield stretched(case, source)
