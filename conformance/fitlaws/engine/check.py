"""One target's check: its baseline, the cases recorded with it, saved failures, then generated cases."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.lookalikes import hint
from fitlaws.core.source import RandomSource, Source
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case, digest, encode
from fitlaws.domains import JUDGED
from fitlaws.engine.against import Other
from fitlaws.engine.comparison import Comparison
from fitlaws.engine.finding import Finding
from fitlaws.engine.judge import Judge
from fitlaws.engine.known import Known
from fitlaws.engine.regressions import SinceRecording, rerun
from fitlaws.engine.tally import Tally, shortfall
from fitlaws.engine.triage import Budget, Triage
from fitlaws.errors import AdapterError, Invalid
from fitlaws.formats.baseline import Entry, Recording
from fitlaws.formats.settings import MIN_JUDGED

Progress = Callable[[str, int, int], None]
"""Told the operation, how many of its cases are done, and how many there will be."""

_BATCH = 250
_REMEMBERED = 20_000
"""Passing cases that are kept, to test diagnoses on and to record with a baseline."""
_SAMPLE = 400


class Check:
    """Run it one operation at a time, or on given cases; `fitlaws.reports.record` turns it into a report."""

    def __init__(
        self, adapter: Adapter, seed: int = 0, against: Other | None = None, remembered: int = _REMEMBERED
    ) -> None:
        self.against = against.name if against else None
        self.hello = adapter.hello
        self.seed = seed
        self.judge = Judge(adapter)
        self.judge.passes = deque(maxlen=remembered)
        self.triage = Triage(self.judge)
        self.comparison = Comparison(self.triage, against) if against else None
        # Against another target a baseline excuses nothing. It only names the faults that both have.
        self.known = Known(self.judge, (self.comparison.shared if self.comparison else self.triage).faults)
        self.tally = Tally()
        self.min_judged = MIN_JUDGED
        self.unjudged: dict[str, str] = {}
        """Operations that were asked for and got no verdict, each with the cause."""
        self.stale: list[Entry] = []
        self.rechecked: dict[str, int] = {}
        """How many recorded cases of each operation were run."""
        self.notes: list[str] = []
        self.started = time.monotonic()
        self._sampled: set[str] = set()
        self._probed: set[Finding] = set()
        if self.hello.unknown:
            self.notes.append(f"Unknown operations were left unchecked: {', '.join(self.hello.unknown)}.")
        if self.hello.lookalikes:
            self.notes.append(f"Some operations were left unchecked{hint(self.hello.lookalikes)}")

    @property
    def findings(self) -> list[Finding]:
        return self.triage.findings + (self.comparison.excused() if self.comparison else [])

    @property
    def fixed(self) -> list[Finding]:
        """The faults that only the other target has."""
        return self.comparison.fixed.findings if self.comparison else []

    @property
    def triages(self) -> list[Triage]:
        return [self.triage, *([self.comparison.shared, self.comparison.fixed] if self.comparison else [])]

    def require(self, ops: Iterable[str]) -> None:
        """These were asked for by name, so the run has no verdict without them."""
        for op in ops:
            if reason := self.judge.unsupported(op):
                near = {it: name for it, name in self.hello.lookalikes.items() if it in reason}
                self.unjudged[op] = reason + hint(near)

    def load_baseline(self, entries: Iterable[Entry]) -> None:
        known = self.known
        known.load(entries)
        if self.comparison:
            return
        self.stale = [entry for entry in known.passing if entry.binding]
        if gone := [it.id for it in (*known.passing, *known.unjudged, *known.masked) if not it.binding]:
            self.notes.append(f"Known faults that this version does not show: {', '.join(gone)}.")
        if any(it.legacy for it in self.triage.findings):
            self.notes.append(
                "Some entries have no recorded cases, so they may hide a new fault that looks like them. "
                "--update-baseline records them."
            )
        reasons = known.unjudged | {it: f"its case now breaks {how.law}" for it, how in known.masked.items()}
        self.notes += [
            f"The entry {it.id} could not be judged: {reasons[it]}" for it in reasons if it.binding
        ]

    def require_entries(self, ops: Iterable[str]) -> None:
        """An entry that can no longer be judged says that the adapter has lost something."""
        for entry, reason in () if self.comparison else self.known.unjudged.items():
            if entry.binding and entry.case["op"] in ops:
                advice = "If that is as it should be, remove the entry."
                cause = f"the baseline's entry {entry.id} could not be judged: {reason}. {advice}"
                self.unjudged.setdefault(entry.case["op"], cause)

    def budget(self, op: str) -> int:
        """How many cases the operation gets by default."""
        return self.hello.cases.get(op, JUDGED[op].cases)

    def _requests(self, count: float) -> Budget:
        return Budget(count, lambda: self.judge.requests)

    def _vouch(self, op: str) -> Recording | None:
        """Let the entries that were known to the operation's recorded cases take likely forms."""
        recording, faults = self.known.recordings.get(op), self.triage.faults
        if recording is None or self.comparison or self.judge.unsupported(op):
            return None
        faults.recorded_with[op] = [
            it for it in faults.findings if it.entry and it.entry.key in recording.entries
        ]
        return recording

    def recheck(self, op: str) -> None:
        """Run the cases that passed when the baseline was written, unless that has been done."""
        if op not in self.rechecked and (recording := self._vouch(op)):
            self.rechecked[op], failures = rerun(self.judge, recording)
            only = SinceRecording(recording, self.triage.faults)
            self.triage.sort(failures, self._requests(self.rechecked[op] // 4), only)

    def first_cases(self, op: str, saved: Sequence[Case] = ()) -> list[Case]:
        """Saved failures, and the cases of entries that have something to tell."""
        cases = [*saved, *(entry.case for entry in (*self.known.masked, *self.known.passing))]
        return [case for case in cases if case["op"] == op and not self.judge.cannot_send(case)]

    def search(
        self, op: str, count: int, saved: Sequence[Case] = (), progress: Progress | None = None
    ) -> None:
        if self.judge.unsupported(op):
            return
        if progress:
            progress(op, 0, count)
        self.judge.passes.clear()
        self.recheck(op)
        self.take(self._judged(self.first_cases(op, saved)), self._requests(20_000))
        self.explore(op, count, RandomSource(f"{self.seed}/{op}"), progress)
        self.review()
        self.require_enough_judged(op)

    def explore(self, op: str, count: int, source: Source, progress: Progress | None = None) -> None:
        generate, dialect = JUDGED[op].generate, self.judge.dialects[op]
        # With recorded cases to notice a regression, look-alikes of known faults need less attention.
        share = 6 if self.triage.faults.recorded_with.get(op) and not self.triage.investigator.learning else 2
        waiting: list[Verdict] = []
        before = self.judge.requests
        try:
            for done in range(0, count, _BATCH):
                if progress and done:
                    progress(op, done, count)
                size = min(_BATCH, count - done)
                verdicts = self._judged([generate(source, dialect) for _ in range(size)])
                waiting += [it for it in verdicts if it.broken or self.comparison]
                if len(waiting) > 5000 or done + size == count:
                    self.take(waiting, self._requests(max(300, (self.judge.requests - before) // share)))
                    waiting, before = [], self.judge.requests
        except AdapterError:
            if not self.comparison:
                self.triage.salvage(it for it in waiting if it.broken)
            raise

    def _judged(self, cases: Sequence[Case]) -> list[Verdict]:
        verdicts = self.judge.judge(cases)
        self.tally.count(verdicts)
        return verdicts

    def take(self, verdicts: Sequence[Verdict], budget: Budget) -> None:
        """Sort the failures among these into findings."""
        if self.comparison:
            self.comparison.take(verdicts, budget)
        else:
            self.triage.sort([it for it in verdicts if it.broken], budget)

    def probe(self, verdict: Verdict, count: int) -> None:
        """Judge cases close to a failure."""
        operation, source = verdict.operation, RandomSource(digest(verdict.case))
        near, cases = operation.family.near, dict[bytes, Case]()
        for draft in [near(verdict.case, source) for _ in range(count)] if near else ():
            with suppress(Invalid):
                case = operation.read(draft)
                cases[encode(case)] = case
        sendable = [case for case in cases.values() if not self.judge.cannot_send(case)]
        self.take(self.judge.judge(sendable, follow=False), self._requests(count))

    def review(self) -> None:
        """Test the diagnoses: on the cases that passed, and on those around each diagnosed finding."""
        for finding in list(self.triage.findings):
            if finding.diagnosis and finding.is_new and finding not in self._probed:
                self._probed.add(finding)
                self.probe(finding.verdict, _SAMPLE)
        for triage in self.triages:
            passes = list(triage.judge.passes)
            settled = (
                all(it.entry for it in triage.findings if it.diagnosis) and not triage.investigator.learning
            )
            triage.faults.review(passes[-_SAMPLE:] if settled else passes)
            triage.faults.consolidate()

    def complete(self, verdict: Verdict) -> Verdict:
        """The verdict with a case that holds all that replaying it takes."""
        return verdict

    def complete_findings(self) -> None:
        for finding in self.findings:
            finding.verdict = self.complete(finding.verdict)
            finding.forms = {form: self.complete(verdict) for form, verdict in finding.forms.items()}

    def require_enough_judged(self, op: str, drawn: bool = True) -> None:
        """Note it if too few of the operation's cases were judged. They were `drawn` at random, or given."""
        tally = self.tally
        if cause := shortfall(
            tally.sent[op], tally.tested[op], self.min_judged, tally.refusals.get(op), drawn
        ):
            self.unjudged[op] = cause

    def identify(self, failure: Verdict) -> Finding | None:
        """The finding that one failure belongs to, with the evidence that a whole run would have gathered."""
        verdict = failure.witness or failure
        triage = self.comparison or self.triage
        self._vouch(verdict.operation.name)
        finding = triage.identify(verdict)
        if finding and finding.entry:  # Only an excuse needs the recorded cases.
            self.recheck(verdict.operation.name)
            finding = self._unless_regressed(finding, verdict)
        if finding and finding.diagnosis and not finding.entry and finding.op not in self._sampled:
            self._sampled.add(finding.op)
            operation, source = JUDGED[finding.op], RandomSource(digest(verdict.case))
            cases = [operation.generate(source, self.judge.dialects[finding.op]) for _ in range(_SAMPLE)]
            self.take(self.judge.judge(cases), self._requests(_SAMPLE))
            self.review()
        return finding

    def _unless_regressed(self, known: Finding, verdict: Verdict) -> Finding:
        """Beside a regression, a mere likeness to a known fault excuses nothing."""
        proven = [it for it in self.triage.findings if it.proven]
        if alike := next((it for it in proven if it.resemblance(verdict)), None):
            return alike
        if proven and any(form.resembles(verdict) for form in known.unsure):
            return Finding(verdict, laws=set(verdict.broken))
        return known

    def replay(self, case: Case) -> tuple[Verdict, Finding | None]:
        """Judge one case as it is. If it fails, the finding shows this case, with its fault's diagnosis."""
        tries = 1 if JUDGED[case["op"]].exact else 20
        verdicts = self.judge.judge([case] * tries)
        failures = [verdict for verdict in verdicts if verdict.broken]
        verdict = (failures or verdicts)[0]
        self.tally.count([verdict])
        # Whoever wrote the case may have meant no more than that nothing crashes.
        self.tally.tested[case["op"]] += verdict.judged and not verdict.tested
        if not failures:
            if self.comparison:
                self.comparison.take([verdict], self._requests(0))
            return verdict, None
        fault = self.identify(verdict) or Finding(verdict)
        repeats = (len(failures), tries) if len(failures) < tries else None
        own = evolve(
            fault, verdict=verdict, laws=set(verdict.broken), failures=1, repeats=repeats, unsure=set()
        )
        if fault.verdict.case != case:
            own.needs = None
            own.evidence = fault.evidence and fault.evidence.replace("this case", "a case of this fault")
        return verdict, own
