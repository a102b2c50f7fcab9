"""Sorts failures into findings, one for each fault.

A failure belongs to a finding if the finding's mutant gives the same wrong answer, if it shrinks to one of
the finding's signatures, or if a simpler request inside it already shows that fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, zip_longest

from fitlaws.engine.diagnose import Diagnoser, Names
from fitlaws.engine.finding import Finding, Signature
from fitlaws.engine.judge import Judge, Verdict
from fitlaws.engine.shrink import REPEATS, Shrinker, only_large_amounts_change, repeat
from fitlaws.errors import Invalid
from fitlaws.operation import Failure, Trial
from fitlaws.operations import read_case
from fitlaws.wire import encode

MAX_FINDINGS = 25
"""New findings for one operation. A system with more is broken in general, and its failures go unsorted."""


def _bulk(verdict: Verdict) -> tuple[int, int]:
    return len(verdict.traits), len(encode(verdict.case))


class Triage:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.findings: list[Finding] = []
        self.unsorted = 0
        self._diagnoser = Diagnoser(judge)
        self._leads: dict[Signature, Finding] = {}

    def add(self, finding: Finding) -> None:
        """Take note of a fault, such as one from a baseline."""
        finding.laws.update(finding.verdict.broken)
        self.findings.append(finding)
        for signature in finding.signatures:
            self._leads.setdefault(signature, finding)

    def sort(self, failures: Iterable[Verdict], budget: int) -> None:
        """Failures unlike any seen are always shrunk. `budget` limits the requests spent on the others."""
        doubtful: dict[object, list[Verdict]] = defaultdict(list)
        for failure in sorted(failures, key=_bulk):
            verdict = failure.witness or failure
            finding = self._recognise(verdict)
            if finding is None and self._lead(verdict):
                doubtful[verdict.key, verdict.traits].append(failure)
            else:
                self._count(failure, finding or self._investigate(verdict))
        # One of each sort in turn, so that a rare fault among a common one's failures gets its chance.
        limit = self.judge.requests + budget
        for failure in filter(None, chain.from_iterable(zip_longest(*doubtful.values()))):
            verdict = failure.witness or failure
            if self.judge.requests < limit:
                self._count(failure, self.identify(verdict))
            else:
                self._count(failure, self._lead(verdict), presumed=True)

    def salvage(self, failures: Iterable[Verdict]) -> None:
        """With the adapter gone nothing can be shrunk, so the smallest failure of each sort stands."""
        for failure in sorted(failures, key=_bulk):
            verdict = failure.witness or failure
            finding = self._recognise(verdict) or self._lead(verdict)
            finding = finding or next((it for it in self.findings if it.verdict.key == verdict.key), None)
            if finding is None:
                self.add(finding := Finding(verdict))
            finding.laws.update(failure.broken)

    def identify(self, verdict: Verdict) -> Finding | None:
        """The finding that a failure belongs to, which may be a new one."""
        return self._recognise(verdict) or self._investigate(verdict)

    def _count(self, failure: Verdict, finding: Finding | None, presumed: bool = False) -> None:
        if finding is None:
            self.unsorted += 1
            return
        finding.laws.update(failure.broken)
        finding.failures += 1
        finding.presumed += presumed

    def _lead(self, verdict: Verdict) -> Finding | None:
        leads = [signature for signature in self._leads if signature.resembles(verdict)]
        return self._leads[max(leads, key=lambda it: len(it.needs))] if leads else None

    def _recognise(self, verdict: Verdict) -> Finding | None:
        for finding in self.findings:
            if any(signature.matches(verdict) for signature in finding.signatures):
                return finding
        return self._explain(verdict)

    def _explain(self, verdict: Verdict) -> Finding | None:
        return next((it for names, it in self._models() if self._diagnoser.explains(names, verdict)), None)

    def _models(self) -> Iterator[tuple[Names, Finding]]:
        """Each diagnosis alone, all of them together, and then in pairs."""
        known = [(it.diagnosis.mutants, it) for it in self.findings if it.diagnosis]
        yield from known
        if len(known) > 1:
            yield self._mutants(), known[-1][1]
        if 2 < len(known) <= 6:
            yield from ((one[0] + other[0], other[1]) for one, other in combinations(known, 2))

    def _mutants(self) -> Names:
        return tuple({name: None for it in self.findings if it.diagnosis for name in it.diagnosis.mutants})

    def _investigate(self, verdict: Verdict) -> Finding | None:
        op = verdict.case["op"]
        if sum(not it.entry and it.verdict.case["op"] == op for it in self.findings) >= MAX_FINDINGS:
            return None
        small = Shrinker(self.judge, bold=False, avoid=self._slips, enough=self._recognise).shrink(verdict)
        finding = self._recognise(small) or self._inner_finding(small) or self._new_finding(small)
        self._leads.setdefault(Signature.of(small), finding)
        return finding

    def _slips(self, old: Verdict, new: Verdict) -> bool:
        """Would this step trade large amounts that no mutant explains for ones that some mutant does?"""
        return (
            old.operation.exact and only_large_amounts_change(old.case, new.case) and bool(self._explain(new))
        )

    def _inner_finding(self, verdict: Verdict) -> Finding | None:
        if isinstance(verdict.answer, Failure) and not verdict.operation.judges_refusals:
            return None
        operation, case, answer = verdict.operation, verdict.case, verdict.answer
        dialect = self.judge.dialects[operation.name]
        trial = Trial(case, answer, dialect, operation.study(case, answer, dialect))
        for request, blamed in operation.contains(trial, verdict.violation):
            try:
                request = read_case(request)
            except Invalid:
                continue
            if not self.judge.cannot_send(request):
                (inner,) = self.judge.judge([request], follow=False)
                if inner.broken and blamed in (None, inner.answer):
                    return self.identify(inner)
        return None

    def _new_finding(self, small: Verdict, leap: bool = True) -> Finding:
        def spoken_for(old: Verdict, new: Verdict) -> bool:
            finding = self._recognise(new)
            return finding is not None and bool(finding.entry or finding.diagnosis)

        smallest = Shrinker(self.judge, bold=True, avoid=spoken_for).shrink(small) if leap else small
        diagnosis = self._diagnoser.diagnose(smallest, self._mutants())
        finding = self._twin(smallest, diagnosis.mutants if diagnosis else ())
        if finding is None:
            failed = repeat(self.judge, smallest)
            finding = Finding(smallest, diagnosis, repeats=None if failed == REPEATS else (failed, REPEATS))
            self.add(finding)
        if diagnosis and smallest is not small and not self._explain(small):
            return self._new_finding(small, leap=False)  # The leaps went from one fault to another.
        if diagnosis is None or not small.operation.exact:
            finding.signatures = list(
                dict.fromkeys([*finding.signatures, *map(Signature.of, (smallest, small))])
            )
        return finding

    def _twin(self, verdict: Verdict, mutants: Names) -> Finding | None:
        """A finding with the same diagnosis or, for want of one, a new one whose law and traits it has."""
        for finding in self.findings:
            if finding.diagnosis:
                if mutants and set(mutants) <= set(finding.diagnosis.mutants):
                    return finding
            elif not mutants and not finding.entry and finding.verdict.law in verdict.broken:
                other_crash = verdict.law.endswith("-crash") and finding.verdict.key != verdict.key
                if Signature.of(finding.verdict).needs == Signature.of(verdict).needs and not other_crash:
                    return finding
        return None
