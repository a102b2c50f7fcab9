"""Compares a target with another on the same cases: what only it breaks, what both do, and what it fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from attrs import frozen

from fitlaws.adapters.base import Adapter
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict
from fitlaws.engine.filter import Filter
from fitlaws.engine.finding import Evidence
from fitlaws.engine.judge import Judge
from fitlaws.engine.repeats import Reruns
from fitlaws.errors import AdapterError, SetupError
from fitlaws.targets._target import Target

_CERTAIN = 24
"""If two systems are alike, one fails this often before the other does once in 17 million comparisons."""
_MOST_RUNS = 2500


@frozen
class Other:
    """The target of `--against`."""

    adapter: Adapter
    name: str


@contextmanager
def open_other(
    other: Target | None,
    timeout: float | None,
    say: Callable[[str], None] = lambda text: None,
    coverage: bool = False,
) -> Iterator[Other | None]:
    if other is None:
        yield None
        return
    try:
        adapter = other.open(timeout, say, coverage)
    except (AdapterError, SetupError) as error:
        raise SetupError(f"--against {other.spec}: {error}") from None
    with adapter:
        yield Other(adapter, other.spec)


class OtherJudge(Judge):
    """Its errors name the other target, so that they are not blamed on the one being judged."""

    def __init__(self, other: Other) -> None:
        super().__init__(other.adapter)
        self._name = other.name

    def judge(self, cases: Sequence[Case], follow: bool = True) -> list[Verdict]:
        try:
            return super().judge(cases, follow)
        except AdapterError as error:
            raise AdapterError(f"--against {self._name}: {error}") from None


def shares(failure: Verdict, theirs: Verdict | None) -> bool:
    """Is the other system no better on this case? What follows its first broken step says nothing."""
    if theirs is None or not theirs.broken:
        return False
    if isinstance(theirs.answer, Failure) and not theirs.operation.exact:
        return True  # It crashed on some step, which may be an earlier one.
    if failure.violation.step != theirs.violation.step:
        return theirs.violation.step < failure.violation.step
    return failure.law in theirs.broken


def verdicts_of_other(
    ours: Judge, theirs: Judge, cases: Sequence[Case], follow: bool
) -> list[Verdict | None]:
    """The other's verdict on each case, or None where its dialect does not take the case."""
    if ours.adapter.hello.declared == theirs.adapter.hello.declared:
        sendable = [case.op in theirs.dialects for case in cases]
    else:
        sendable = [not theirs.cannot_send(case) for case in cases]
    verdicts = iter(theirs.judge([case for case, ok in zip(cases, sendable, strict=True) if ok], follow))
    return [next(verdicts) if ok else None for ok in sendable]


def _fails_there_too(ours: Judge, theirs: Judge, verdict: Verdict) -> bool:
    runs = verdicts_of_other(ours, theirs, [verdict.case] * 4, follow=not verdict.direct)
    return any(shares(verdict, it) for it in runs)


class OnlyHere(Filter):
    """Lets through the failures of `ours` that `theirs` does not have."""

    def __init__(self, ours: Judge, theirs: Judge, evidence: Evidence) -> None:
        self._ours, self._theirs, self.evidence = ours, theirs, evidence
        self.unproven: list[Verdict] = []
        """Failures that the other never showed, but that are too rare for that to mean anything."""

    def keeps(self, verdict: Verdict) -> bool:
        return not _fails_there_too(self._ours, self._theirs, verdict)

    def enters(self, verdict: Verdict) -> bool:
        return self.proves(verdict)

    def proves(self, verdict: Verdict) -> bool:
        """Runs both equally often, until the other fails too or luck no longer explains the difference."""
        reruns, failed, size = Reruns(self._ours, verdict), 0, 2
        while reruns.runs < (2 * _MOST_RUNS if failed else _MOST_RUNS // 4):
            ours = reruns.more(size)
            theirs = verdicts_of_other(self._ours, self._theirs, [it.case for it in ours], not verdict.direct)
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
    """Lets through the failures of `ours` that `theirs` has as well."""

    def __init__(self, ours: Judge, theirs: Judge, excuse: str) -> None:
        self._ours, self._theirs, self.excuse = ours, theirs, excuse

    def keeps(self, verdict: Verdict) -> bool:
        return _fails_there_too(self._ours, self._theirs, verdict)
