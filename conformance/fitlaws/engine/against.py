"""Compares a target with another on the same cases: what only it breaks, what both do, and what it fixed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fitlaws.adapters.base import Adapter
from fitlaws.core.operation import Failure
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case
from fitlaws.engine.filter import Filter
from fitlaws.engine.judge import Judge
from fitlaws.engine.repeats import Reruns
from fitlaws.errors import AdapterError

_CERTAIN = 24
"""If two systems are alike, one fails this often before the other does once in 17 million comparisons."""
_MOST_RUNS = 2500


class Other(Adapter):
    """The target of `--against`. Its breakdowns are told apart from those of the one being judged."""

    def __init__(self, adapter: Adapter, name: str) -> None:
        self._adapter, self.name = adapter, name
        self.hello, self.pipelined = adapter.hello, adapter.pipelined

    def ask(self, cases: Sequence[Case]) -> list[object]:
        with self.blamed():
            return self._adapter.ask(cases)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except AdapterError as error:
            prefix = f"--against {self.name}: "
            raise AdapterError(prefix + str(error).removeprefix(prefix)) from None

    def close(self) -> None:
        self._adapter.close()


class OtherJudge(Judge):
    adapter: Other

    def judge(self, cases: Sequence[Case], follow: bool = True) -> list[Verdict]:
        with self.adapter.blamed():
            return super().judge(cases, follow)


def shares(failure: Verdict, theirs: Verdict | None) -> bool:
    """Is the other system no better on this case? What follows its first broken step says nothing."""
    if theirs is None or not theirs.broken:
        return False
    if isinstance(theirs.answer, Failure) and not theirs.operation.exact:
        return True  # It crashed on some step, which may be an earlier one.
    if failure.violation.step != theirs.violation.step:
        return theirs.violation.step < failure.violation.step
    return failure.law in theirs.broken


def second_opinions(ours: Judge, theirs: Judge, cases: Sequence[Case], follow: bool) -> list[Verdict | None]:
    """The other's verdict on each case, or None where its dialect does not take the case."""
    if ours.adapter.hello.declared == theirs.adapter.hello.declared:
        sendable = [case["op"] in theirs.dialects for case in cases]
    else:
        sendable = [not theirs.cannot_send(case) for case in cases]
    verdicts = iter(theirs.judge([case for case, ok in zip(cases, sendable, strict=True) if ok], follow))
    return [next(verdicts) if ok else None for ok in sendable]


class OnlyHere(Filter):
    """Admits the failures of `ours` that `theirs` does not have."""

    def __init__(self, ours: Judge, theirs: Judge, evidence: str) -> None:
        super().__init__(evidence)
        self._ours, self._theirs = ours, theirs
        self.unproven: list[Verdict] = []
        """Failures that the other never showed, but that are too rare for that to mean anything."""

    def _their_runs(self, verdict: Verdict, cases: Sequence[Case]) -> list[Verdict | None]:
        return second_opinions(self._ours, self._theirs, cases, follow=not verdict.direct)

    def keeps(self, verdict: Verdict) -> bool:
        return not any(shares(verdict, it) for it in self._their_runs(verdict, [verdict.case] * 4))

    def enters(self, verdict: Verdict) -> bool:
        return self.proves(verdict)

    def proves(self, verdict: Verdict) -> bool:
        """Runs both equally often, until the other fails too or luck no longer explains the difference."""
        reruns, failed, size = Reruns(self._ours, verdict), 0, 2
        while reruns.runs < (2 * _MOST_RUNS if failed else _MOST_RUNS // 4):
            ours = reruns.more(size)
            theirs = self._their_runs(verdict, [it.case for it in ours])
            # Every second run may have cpu and memory swapped, and tells only if the two systems swap too.
            swapped = zip(ours[1::2], theirs[1::2], strict=True)
            if any(shares(verdict, it) for it in [*theirs[::2], *(it for own, it in swapped if own.passed)]):
                return False
            failed += sum(shares(verdict, it) for it in ours[::2])
            if failed >= _CERTAIN:
                return True
            size = min(2 * size, 16)
        self.unproven.append(verdict)
        return False


class ThereToo(Filter):
    """Admits the failures of `ours` that `theirs` has as well."""

    def __init__(self, ours: Judge, theirs: Judge, excuse: str) -> None:
        super().__init__()
        self.excuse = excuse
        self._here = OnlyHere(ours, theirs, "")

    def keeps(self, verdict: Verdict) -> bool:
        return not self._here.keeps(verdict)
