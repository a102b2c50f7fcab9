"""Triage for a search that may meet the same fault a million times."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from fitlaws.engine.diagnose import Diagnosis, Names
from fitlaws.engine.finding import Finding, Signature
from fitlaws.engine.judge import Judge, Verdict
from fitlaws.engine.triage import Triage
from fitlaws.mutants import MUTANTS
from fitlaws.reports.record import Record
from fitlaws.wire import Case

TRIES = 100
_SHARE = 0.1
"""Of a worker's time, for failures that resemble a finding. Any other failure is always looked into."""
_HEAD_START = 2.0
_MAX_SORTS = 50_000


def is_large(case: Case) -> bool:
    """A shrunk case that stays large shows a fault of size. Its traits are then those of padding."""
    return len(case.get("tasks", ())) > 5 or len(case.get("events", ())) > 12


class Sorter(Triage):
    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self.unsorted_laws: Counter[str] = Counter()
        self.novel: Verdict | None = None
        """A failure unlike any before, while it is being shrunk."""
        self._met: dict[tuple[str, str], dict[frozenset[str], Finding | None]] = defaultdict(dict)
        self._looks: Counter[int] = Counter()
        self._free_at = time.monotonic() - _HEAD_START / _SHARE

    def take(self, failures: Sequence[Verdict], between: Callable[[], object]) -> None:
        """Sort a batch's failures. `between` is called after each that may have made a finding."""
        if len(self._looks) > _MAX_SORTS:
            self._looks.clear()
        # The sorts least looked at come first, so that a rare fault among a common one's gets its chance.
        for failure in sorted(failures, key=lambda it: (self._looks[_sort(it)], len(it.traits))):
            verdict = failure.witness or failure
            alike = self._alike(verdict)
            started = time.monotonic()
            if alike and started < self._free_at:
                self._note(failure, alike[0], presumed=True)
                continue
            self.novel = None if alike else verdict
            finding = self.identify(verdict)
            self._looks[_sort(failure)] += 1
            self._note(failure, finding)
            if alike:
                earliest = started - _HEAD_START / _SHARE
                self._free_at = max(self._free_at, earliest) + (time.monotonic() - started) / _SHARE
            if not alike or (alike[0] is not finding and len(self._met[verdict.key]) < 200):
                self._met[verdict.key][verdict.traits - verdict.operation.loose] = finding
            self.novel = None
            between()

    def _alike(self, verdict: Verdict) -> tuple[Finding | None] | None:
        """Where a failure with this symptom and some of these traits went before, if there was one."""
        met = self._met[verdict.key]
        fitting = [traits for traits in met if traits <= verdict.traits]
        if fitting:
            return (met[max(fitting, key=len)],)
        lead = self._lead(verdict)
        return (lead,) if lead else None

    def _note(self, failure: Verdict, finding: Finding | None, presumed: bool = False) -> None:
        self._count(failure, finding, presumed)
        if finding is None:
            self.unsorted_laws.update(failure.broken.keys())

    def _twin(self, verdict: Verdict, mutants: Names) -> Finding | None:
        twin = super()._twin(verdict, mutants)
        if twin or mutants or not is_large(verdict.case):
            return twin
        plain = (it for it in self.findings if not (it.entry or it.diagnosis))
        return next((it for it in plain if it.verdict.law == verdict.law and is_large(it.verdict.case)), None)

    def keep_unshrunk(self) -> Finding | None:
        """Shrinking was cut short. The failure stands as it is, for all that have its symptom."""
        verdict, self.novel = self.novel, None
        if verdict is None or self._recognise(verdict):
            return None
        finding = Finding(verdict, None, [Signature(*verdict.key, frozenset(), frozenset("*"))], failures=1)
        self.add(finding)
        return finding

    def reproduce(self, record: Record) -> Verdict | None:
        """Run a finding's case until it breaks its law again."""
        for tries in (1, 9, TRIES - 10):
            for verdict in self.judge.judge([record["case"]] * tries):
                if record["law"] in verdict.broken:
                    return verdict
        return None

    def is_known(self, verdict: Verdict) -> bool:
        finding = self._recognise(verdict)
        return bool(finding and finding.entry)

    def adopt(self, record: Record, verdict: Verdict) -> Finding:
        """Take over a finding that another worker, or an earlier run, made."""
        mutants = tuple(name for name in record["mutants"] if name in MUTANTS)
        signatures = [
            Signature(
                it["law"],
                it.get("symptom"),
                frozenset(it.get("needs", ())),
                frozenset(it.get("also_with", ())),
            )
            for it in record["covers"]
        ]
        finding = Finding(verdict, Diagnosis(mutants) if mutants else None, signatures)
        self.add(finding)
        return finding

    def accounts_for(self, finding: Finding, verdict: Verdict) -> bool:
        if any(signature.matches(verdict) for signature in finding.signatures):
            return True
        return bool(finding.diagnosis and self._diagnoser.explains(finding.diagnosis.mutants, verdict))


def _sort(failure: Verdict) -> int:
    return hash((failure.key, failure.traits))
