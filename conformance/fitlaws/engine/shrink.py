"""Shrinks a failing case by editing its data.

Hypothesis shrinks the choices that made a case. This works on the case itself, so it also serves cases
from files, keeps related amounts in step, and asks a slow adapter about many candidates at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice

from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict
from fitlaws.engine.form import crash_of
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import sendable

MAX_REQUESTS = 6000
REPEATS = 20
_LONG = 1500
"""Bytes in a case. Edits that failed on one this long are not tried again until all later ones have been."""
Complexity = tuple[int, int, int, int, bytes]


def sharp_traits(case: Case) -> frozenset[str]:
    return case.operation.traits(case) - case.operation.incidental


def complexity(case: Case, traits: frozenset[str]) -> Complexity:
    """Orders cases by how much there is to read. Every step of a shrink lowers it, so a shrink ends."""
    pieces = magnitude = 0
    stack: list[object] = [case.data]
    while stack:
        value = stack.pop()
        pieces += 1
        if type(value) is dict:
            stack.extend(value.values())
        elif type(value) is list:
            stack.extend(value)
        elif type(value) is int or type(value) is Fraction:
            magnitude += abs(value.numerator) * value.denominator
    return len(traits), pieces, magnitude, len(case.text), case.text


def only_large_amounts_change(old: Case, new: Case) -> bool:
    (_, pieces, magnitude, *_), (_, new_pieces, new_magnitude, *_) = (
        complexity(it, frozenset()) for it in (old, new)
    )
    return pieces == new_pieces and magnitude > max(new_magnitude, 256)


def repeat(judge: Judge, verdict: Verdict, times: int = REPEATS) -> int:
    """How often the same law breaks when the case is run again."""
    again = judge.judge([verdict.case] * times, follow=not verdict.direct)
    return sum(verdict.law in each.broken for each in again)


class Shrinker:
    """A shrink keeps the same law broken, and a crash the same crash, and never brings in a new trait
    or an extreme amount.

    A gentle one keeps the symptom too and takes only small steps, so as to stay with the fault that it
    began with. `avoid` rules out steps, and `enough` ends the shrink early.
    """

    def __init__(
        self,
        judge: Judge,
        bold: bool,
        avoid: Callable[[Verdict, Verdict], object] = lambda old, new: False,
        enough: Callable[[Verdict], object] = lambda verdict: False,
    ) -> None:
        self._judge, self._bold, self._avoid, self._enough = judge, bold, avoid, enough
        self._drafted: dict[bytes, int] = {}
        self._position = self._resume_at = 0

    def shrink(self, verdict: Verdict) -> Verdict:
        limit = self._judge.requests + MAX_REQUESTS
        verdict = self._descend(verdict, 1, limit)
        if not self._enough(verdict) and repeat(self._judge, verdict, 8) < 8:
            # The system chooses at random, so a candidate that passed once may still fail.
            verdict = self._descend(verdict, 8, limit)
        return verdict

    def _descend(self, verdict: Verdict, tries: int, limit: int) -> Verdict:
        tried: set[bytes] = set()
        while self._judge.requests < limit and not self._enough(verdict):
            smaller = self._step(verdict, tries, tried)
            if smaller is None:
                break
            verdict = smaller
        return verdict

    def _step(self, verdict: Verdict, tries: int, tried: set[bytes]) -> Verdict | None:
        candidates = self._candidates(verdict, tried)
        adapter = self._judge.adapter
        size = 4 if adapter.costly else 1
        while batch := list(islice(candidates, size)):
            for each in self._judge.judge([it for it in batch for _ in range(tries)], not verdict.direct):
                if self._same_fault(verdict, each) and not self._avoid(verdict, each):
                    self._resume_at = self._drafted.get(each.case.text, 0)
                    return each
            tried.update(it.text for it in batch)
            if adapter.pipelined or adapter.costly:
                size = min(2 * size, 16)
        return None

    def _same_fault(self, old: Verdict, new: Verdict) -> bool:
        if not new.broken or new.law != old.law or not (self._bold or new.key == old.key):
            return False
        if crash_of(new) != crash_of(old):
            return False
        return new.traits - new.operation.incidental <= old.traits

    def _candidates(self, verdict: Verdict, tried: set[bytes]) -> Iterator[Case]:
        traits = sharp_traits(verdict.case)
        bound = complexity(verdict.case, traits)
        for case in sendable(self._judge, self._drafts(verdict.case), tried):
            own = sharp_traits(case)
            if own <= traits and complexity(case, own) < bound and case.extreme <= verdict.case.extreme:
                self._drafted[case.text] = self._position
                yield case

    def _drafts(self, case: Case) -> Iterator[Case]:
        start, self._drafted = self._resume_at if len(case.text) > _LONG else 0, {}
        for part in ((start, None), (0, start)):
            for position, draft in islice(enumerate(case.operation.shrinks(case, self._bold)), *part):
                self._position = position
                yield draft
