"""Running a case again, for systems that choose at random.

A choice that follows the order of a hash table stays the same within a process, and may differ in the next.
So a case is repeated under other names, which mean the same and hash differently.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count, islice

from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict
from fitlaws.engine.judge import Judge

TRIES = 100
"""A fault that shows on one run in five is missed by this many about once in five billion times."""
_RENAMED_RUNS = 24


def reproduce(judge: Judge, case: Case, law: str) -> Verdict:
    """A run of the case that breaks the law or, if none does, the last."""
    for tries in (1, 3, 6, 10, 20, TRIES - 40):
        for verdict in judge.judge([case] * tries):
            if law in verdict.broken:
                return verdict
    renamed = judge.judge(list(islice(_renamings(judge, verdict), _RENAMED_RUNS)))
    return next((it for it in renamed if law in it.broken), verdict)


def _renamings(judge: Judge, verdict: Verdict) -> Iterator[Case]:
    operation = verdict.operation
    return (
        operation.family.renamed(verdict.case, number, judge.dialects[operation.name]) for number in count()
    )


class Reruns:
    """Further runs of a failing case: under other names, unless the failure turns out to need its own."""

    def __init__(
        self, judge: Judge, verdict: Verdict, fails: Callable[[Verdict], object] = lambda it: it.broken
    ) -> None:
        self.runs = self.failed = 0
        self._judge, self._verdict, self._fails = judge, verdict, fails
        self._renamings: Iterator[Case] | None = _renamings(judge, verdict)

    def more(self, size: int) -> list[Verdict]:
        if self._renamings and self.runs >= _RENAMED_RUNS and not self.failed:
            self._renamings, self.runs = None, 0
        cases = list(islice(self._renamings, size)) if self._renamings else [self._verdict.case] * size
        verdicts = self._judge.judge(cases, follow=not self._verdict.direct)
        self.runs += size
        self.failed += sum(bool(self._fails(it)) for it in verdicts)
        return verdicts
