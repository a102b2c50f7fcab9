"""Sorts many failures into findings, and decides which of them are worth looking into."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, zip_longest

from attrs import define

from fitlaws.core.verdict import Verdict
from fitlaws.engine.events import Found, Listener, ignore
from fitlaws.engine.faults import Faults
from fitlaws.engine.filter import UNFILTERED, Filter
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import Form, crash_of
from fitlaws.engine.investigate import Investigator
from fitlaws.engine.judge import Judge
from fitlaws.formats.baseline import Signature

MAX_FINDINGS = 25
"""New findings for one operation. A system with more is broken in general, and its failures go unsorted."""
_MAX_GROUPS = 50_000
_MAX_REMEMBERED = 200


@define
class Budget:
    """What may be spent on failures that resemble a finding. All others are always investigated."""

    left: float
    meter: Callable[[], float]
    """Reads what has been used so far, such as requests or seconds."""
    timed: bool = False
    """Whether it is in seconds. Comparing a failure with the mutants then counts against it too."""


def _size(failure: Verdict) -> tuple[bool, int, int]:
    return failure.case.extreme, len(failure.traits), len(failure.case.text)


def _group(verdict: Verdict) -> int:
    return hash((verdict.key, verdict.conditions))


class Triage:
    def __init__(self, judge: Judge, listener: Listener = ignore) -> None:
        self.judge, self._listener = judge, listener
        self.faults = Faults(judge)
        self.investigator = Investigator(judge, self.faults)
        self.unsorted: Counter[str] = Counter()
        """Failures beyond `MAX_FINDINGS`, by each law that they broke."""
        self.novel: tuple[Verdict, Filter] | None = None
        """A failure unlike any before, while it is being shrunk."""
        self._remembered: dict[tuple[str, str], dict[frozenset[str], Finding]] = defaultdict(dict)
        self._examined: Counter[int] = Counter()

    @property
    def findings(self) -> list[Finding]:
        return self.faults.findings

    def sort(self, failures: Iterable[Verdict], budget: Budget, only: Filter = UNFILTERED) -> list[Verdict]:
        """Returns the failures that the filter turned away."""
        doubtful: dict[int, list[Verdict]] = defaultdict(list)
        away: list[Verdict] = []
        for failure in failures if budget.timed else sorted(failures, key=_size):
            verdict = failure.witness or failure
            finding = None if budget.timed else self.investigator.recognise(verdict, only)
            if finding is None and self._best_guess(verdict, only):
                doubtful[_group(verdict)].append(failure)
            elif finding:
                self._count(failure, finding, only)
            else:
                self._examine(failure, only, budget, away)
        if len(self._examined) > _MAX_GROUPS:
            self._examined.clear()
        # The least examined groups come first in each round, so that a common fault hides no rare one.
        turns = zip_longest(*(doubtful[it] for it in sorted(doubtful, key=self._examined.__getitem__)))
        for failure in filter(None, chain.from_iterable(turns)):
            if budget.left > 0:
                started = budget.meter()
                self._examine(failure, only, budget, away)
                budget.left -= budget.meter() - started
            elif best_guess := self._best_guess(failure.witness or failure, only):
                self._count(failure, best_guess, only, presumed=True)
            else:
                self._examine(failure, only, budget, away)
        return away

    def _examine(self, failure: Verdict, only: Filter, budget: Budget, away: list[Verdict]) -> None:
        verdict = failure.witness or failure
        self._examined[_group(verdict)] += 1
        finding = self.investigator.recognise(verdict, only)
        if finding is None and not only.enters(verdict):
            away.append(failure)
            return
        self.novel = None if finding or self._best_guess(verdict, only) else (verdict, only)
        finding = finding or self._investigate(verdict, only)
        self.novel = None
        if finding is None:
            self.unsorted.update(failure.broken.keys())
            return
        self._count(failure, finding, only)
        if budget.timed:
            self._remember(verdict, finding)
        self._listener(Found(finding))

    def salvage(self, failures: Iterable[Verdict], only: Filter = UNFILTERED) -> list[Finding]:
        """Sort failures without the adapter. Nothing is shrunk, so each symptom keeps its smallest case."""
        added = []
        for failure in sorted(failures, key=_size):
            verdict = failure.witness or failure
            finding = self.faults.recognise(verdict, only) or self._best_guess(verdict, only)
            known = [it for it in self.faults.among(only) if it.entry]
            finding = finding or self.faults.similar(Form.of(verdict, frozenset()), verdict, known)
            if finding is None:
                any_alike = Signature(*verdict.key, frozenset(), frozenset("*"))
                finding = Finding(verdict.trimmed(), signatures=(any_alike,), failures=1)
                self.faults.add(finding)
                added.append(finding)
            finding.laws.update(failure.broken)
        return added

    def identify(self, verdict: Verdict, only: Filter = UNFILTERED) -> Finding | None:
        """The finding that a failure belongs to, which may be a new one."""
        return self.investigator.recognise(verdict, only) or self._investigate(verdict, only)

    def _count(self, failure: Verdict, finding: Finding, only: Filter, presumed: bool = False) -> None:
        finding = self.faults.current(finding)
        finding.laws.update(failure.broken)
        finding.proven |= bool(only.evidence)
        finding.failures += 1
        finding.presumed += presumed

    def _remember(self, verdict: Verdict, finding: Finding) -> None:
        """Note its finding, as the best guess for later failures with its symptom and conditions."""
        met = self._remembered[verdict.key]
        worthwhile = crash_of(verdict) is None and self._best_guess(
            verdict, UNFILTERED
        ) is not self.faults.current(finding)
        if worthwhile and len(met) < _MAX_REMEMBERED:
            met.setdefault(verdict.conditions - verdict.operation.incidental, finding)

    def _best_guess(self, verdict: Verdict, only: Filter) -> Finding | None:
        met = self._remembered[verdict.key]
        fitting = [it for it in met if it <= verdict.conditions and only.admits(self.faults.current(met[it]))]
        return (
            self.faults.current(met[max(fitting, key=len)])
            if fitting
            else self.faults.best_guess(verdict, only)
        )

    def _investigate(self, verdict: Verdict, only: Filter) -> Finding | None:
        if sum(not it.entry and it.op == verdict.case.op for it in self.findings) >= MAX_FINDINGS:
            return None
        finding, small = self.investigator.investigate(verdict, only)
        self._remember(small, finding)
        return finding
