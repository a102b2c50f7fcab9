"""The driver of every run. Each front gives `Check.run` its cases and a budget, and listens to the events."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.lookalikes import hint
from fitlaws.core.operation import Case
from fitlaws.core.registry import JUDGED
from fitlaws.core.source import RandomSource, Source
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import digest
from fitlaws.engine.against import Other
from fitlaws.engine.batch import Batch
from fitlaws.engine.comparison import Comparison, TargetComparison
from fitlaws.engine.events import BatchJudged, Listener, OperationStarted, ignore
from fitlaws.engine.explain import Explainer
from fitlaws.engine.finding import Finding
from fitlaws.engine.judge import Judge
from fitlaws.engine.pipeline import Pipeline, PipelineMaker
from fitlaws.engine.regressions import Rerun, SinceRecording
from fitlaws.engine.sources import CaseSource, generated, in_batches, sendable
from fitlaws.engine.tally import Tally
from fitlaws.engine.triage import Budget, Triage
from fitlaws.errors import AdapterError
from fitlaws.formats.baseline import Entry
from fitlaws.formats.baseline.entry import sorted_digest
from fitlaws.formats.settings import MIN_JUDGED

_REMEMBERED = 20_000
"""Passing cases that are kept, to test diagnoses on and to record with a baseline."""
_SAMPLE = 400
_LONG = 100
"""Steps. A longer case is replayed only twice."""


class Check:
    """One target's run. `fitlaws.reports.record` turns it into a report."""

    def __init__(
        self,
        adapter: Adapter,
        seed: int = 0,
        against: Other | None = None,
        remembered: int = _REMEMBERED,
        cases: CaseSource = generated,
    ) -> None:
        self.hello, self.seed, self._cases = adapter.hello, seed, cases
        self.listener: Listener = ignore
        self.pipeline: PipelineMaker = Pipeline
        self.judge = Judge(adapter)
        self.judge.passes = deque(maxlen=remembered)
        self.triage = Triage(self.judge, lambda event: self.listener(event))
        self.comparison = TargetComparison(self.triage, against) if against else Comparison(self.triage)
        self.against, self.known = self.comparison.against, self.comparison.known
        self.tally = Tally()
        self.explainer = Explainer(self.judge, remembered)
        self.triage.unsorted = self.tally.unsorted
        self.min_judged = MIN_JUDGED
        self.unjudged: dict[str, str] = {}
        """Operations that were asked for and got no verdict, each with the cause."""
        self.stale: list[Entry] = []
        self.rechecked: dict[str, int] = {}
        """For each operation, how many of the cases that were recorded as passing were judged again."""
        self.outdated: set[str] = set()
        """Operations with recorded cases that are now refused."""
        self.notes: list[str] = []
        self.started = time.monotonic()
        self._changed_entries: list[Case] = []
        self._sampled: set[str] = set()
        self._probed: set[Finding] = set()
        if self.hello.unknown:
            self.notes.append(f"Unknown operations were left unchecked: {', '.join(self.hello.unknown)}.")
        if self.hello.lookalikes:
            self.notes.append(f"Some operations were left unchecked{hint(self.hello.lookalikes)}")

    @property
    def findings(self) -> list[Finding]:
        return self.comparison.findings

    def limit_to_ordinary(self) -> None:
        self.judge.ordinary = True
        self.notes.append("Only ordinary amounts were tried.")

    def require(self, ops: Iterable[str]) -> None:
        """These were asked for by name, so the run has no verdict without them."""
        for op in ops:
            if reason := self.judge.unsupported(op):
                near = {it: name for it, name in self.hello.lookalikes.items() if it in reason}
                self.unjudged[op] = reason + hint(near)

    def require_entries(self, ops: Iterable[str]) -> None:
        """An entry that can no longer be judged says that the adapter has lost something."""
        for entry, reason in self.known.unjudged.items():
            if entry.binding and entry.case.op in ops:
                advice = "If that is as it should be, remove the entry."
                cause = f"the baseline's entry {entry.id} could not be judged: {reason}. {advice}"
                self.unjudged.setdefault(entry.case.op, cause)

    def require_enough_judged(self, op: str, drawn: bool = True) -> None:
        if cause := self.tally.shortfall(op, self.min_judged, drawn):
            self.unjudged.setdefault(op, cause)

    def load_baseline(self, entries: Iterable[Entry]) -> None:
        self._changed_entries = self.comparison.load_baseline(entries)
        self.stale = [entry for entry in self.known.passing if entry.binding]
        self.notes += self.known.notes()

    def budget(self, op: str) -> int:
        """How many cases the operation gets by default."""
        return self.hello.cases.get(op, JUDGED[op].cases)

    def new_cases(self, op: str) -> int:
        """How many a default check generates. Recorded cases take the place of up to half of its budget."""
        recording, budget = self.known.recordings.get(op), self.budget(op)
        if recording is None or recording.dialect != sorted_digest(self.hello.declared):
            return budget
        return budget - min(budget, len(recording.texts())) // 2

    def _requests(self, count: float) -> Budget:
        return Budget(count, lambda: self.judge.requests)

    def run(self, batches: Iterable[Batch], budget: Callable[[int], Budget], hold: int = 5000) -> None:
        """Judge and count the batches, and sort their failures into findings.

        Up to `hold` failures are held back, so that the smallest can be sorted first. `budget` is told how
        many requests it took to find them.
        """
        pipeline, held, requests = self.pipeline(self.judge, batches), list[Verdict](), 0
        try:
            for batch in pipeline:
                self.tally.count(batch.verdicts, batch.sampled)
                self.explainer.note(batch.examples)
                held += self.comparison.relevant(batch.verdicts)
                requests += batch.requests
                if len(held) > hold:
                    self.take(held, budget(requests))
                    held, requests = [], 0
                self.listener(BatchJudged(batch))
            if held:
                self.take(held, budget(requests))
        except AdapterError:
            if hold:  # A caller that holds nothing back starts the adapter again, and can shrink then.
                for batch in pipeline.undelivered:
                    self.tally.count(batch.verdicts, batch.sampled)
                    held += batch.verdicts
                self.comparison.salvage(held)
            raise

    def take(self, verdicts: Sequence[Verdict], budget: Budget) -> None:
        """Sort the failures among these into findings."""
        self.comparison.take(verdicts, budget)

    def search(self, op: str, count: int, saved: Sequence[Case] = ()) -> None:
        """One operation's part of a check: recorded cases, saved failures, and then `count` new cases."""
        if self.judge.unsupported(op):
            return
        self.listener(OperationStarted(op, count))
        self.judge.passes.clear()
        self.recheck(op)
        self.run(in_batches(self.first_cases(op, saved)), lambda _: self._requests(20_000))
        self.explore(op, count, RandomSource(f"{self.seed}/{op}"))
        self.review()
        self.require_enough_judged(op)

    def first_cases(self, op: str, saved: Sequence[Case] = ()) -> list[Case]:
        """Saved failures, and the cases of entries that no longer fail as they did."""
        return [it for it in (*saved, *self._changed_entries) if it.op == op and self.judge.may_send(it)]

    def explore(self, op: str, count: int, source: Source) -> None:
        # With recorded cases to notice a regression, look-alikes of known faults need less attention.
        guarded = self.triage.faults.recorded_with.get(op) and not self.triage.investigator.learning
        share, least = (6, 0) if guarded else (2, 300)
        cases = self._cases(
            JUDGED[op], self.judge.dialects[op], count * (1 + 9 * self.judge.ordinary), source
        )
        if self.judge.ordinary:
            cases = islice(filter(self.judge.wants, cases), count)
        self.run(
            in_batches(cases),
            lambda requests: self._requests(self.judge.affords(max(least, requests // share))),
        )

    def rely_on_recording(self, op: str) -> list[Finding]:
        """Let the entries that the operation's cases were recorded with excuse their look-alikes."""
        recording, faults = self.known.recordings.get(op), self.triage.faults
        keys = recording.entries if recording else ()
        faults.recorded_with[op] = [it for it in faults.findings if it.entry and it.entry.key in keys]
        return faults.recorded_with[op]

    def recheck(self, op: str) -> None:
        """Run the cases that were recorded with the baseline, unless that has been done."""
        recording, faults = self.known.recordings.get(op), self.triage.faults
        if recording is None or op in self.rechecked or self.judge.unsupported(op):
            return
        known, updating = self.rely_on_recording(op), self.triage.investigator.learning
        rerun = Rerun(self.judge, recording, self.pipeline)
        broken = rerun.of_passing()
        self.rechecked[op] = rerun.judged
        worse = rerun.of_failing()
        if len(known) < len(recording.entries):  # A fault that is gone may have hidden another known one.
            worse = [failure for failure in worse if not any(it.resemblance(failure) for it in known)]
        budget = self._requests(self.rechecked[op] // 4)
        for failures, passed in ((broken, True), (worse, False)):
            self.triage.sort(failures, budget, SinceRecording(recording, faults, passed))
            if failures and any(it.proven and it.is_new for it in faults.findings):
                if not updating:
                    del faults.recorded_with[op]  # What only looks like an entry may be this regression.
                break  # A fault that breaks passing cases changes failing ones too, which would repeat it.
        if refusals := rerun.refusals:
            self.outdated.add(op)
            total = len(refusals) + rerun.judged
            cause = f"{len(refusals):,} of {total:,} recorded {op} cases are now refused"
            self.notes.append(f"{cause}, and so went unchecked. One said: {refusals[0]}")
            if rerun.judged < self.min_judged * total and not updating:
                asked = f"min_judged asks that {self.min_judged:.0%} be judged"
                self.unjudged[op] = f"{cause}, and {asked}. If they should be, run with --update-baseline."

    def probe(self, verdict: Verdict, count: int) -> None:
        """Judge cases close to a failure."""
        near, source = verdict.operation.family.near, RandomSource(digest(verdict.case.data))
        drafts = [near(verdict.case, source) for _ in range(count)] if near else []
        cases = list(sendable(self.judge, drafts))
        self.take(self.judge.judge(cases, follow=False), self._requests(count))

    def review(self) -> None:
        """Test the diagnoses: on the cases that passed, and on those around each diagnosed finding."""
        for finding in list(self.triage.findings):
            if finding.diagnosis and finding.is_new and finding not in self._probed:
                self._probed.add(finding)
                self.probe(finding.verdict, self.judge.affords(_SAMPLE))
        for triage in self.comparison.triages:
            passes = list(triage.judge.passes)
            all_known = all(it.entry for it in triage.findings if it.diagnosis)
            triage.faults.review(
                passes[-_SAMPLE:] if all_known and not triage.investigator.learning else passes
            )
            triage.faults.consolidate()
        for finding in self.triage.findings:
            self.explainer.explain(finding, self.findings)

    def complete(self, verdict: Verdict) -> Verdict:
        """The verdict with a case that holds all that replaying it takes."""
        return verdict.with_case(self.judge.adapter.replayable(verdict.case, verdict.answer))

    def complete_findings(self) -> None:
        for finding in self.findings:
            finding.verdict = self.complete(finding.verdict)
            finding.forms = {form: self.complete(verdict) for form, verdict in finding.forms.items()}

    def identify(self, failure: Verdict) -> Finding | None:
        """The finding that one failure belongs to, with the evidence that a whole run would have gathered."""
        verdict = failure.witness or failure
        self.recheck(verdict.operation.name)
        finding = self.comparison.identify(verdict)
        if finding and finding.diagnosis and not finding.entry and finding.op not in self._sampled:
            self._sampled.add(finding.op)
            source = RandomSource(digest(verdict.case.data))
            count = self.judge.affords(_SAMPLE)
            cases = generated(JUDGED[finding.op], self.judge.dialects[finding.op], count, source)
            self.take(self.judge.judge(list(filter(self.judge.wants, cases))), self._requests(count))
            self.review()
        return finding

    def replay(self, case: Case) -> tuple[Verdict, Finding | None]:
        """Judge one case as it is. If it fails, the finding shows this case, with its fault's diagnosis."""
        tries = 1 if case.operation.exact else 20 if case.operation.steps(case) <= _LONG else 2
        verdicts = self.judge.judge([case] * tries)
        failures = [verdict for verdict in verdicts if verdict.broken]
        verdict = (failures or verdicts)[0]
        self.tally.count([verdict])
        # Whoever wrote the case may have meant no more than that nothing crashes.
        self.tally.tested[case.op] += verdict.judged and not verdict.tested
        self.listener(BatchJudged(Batch([case], verdicts=[verdict])))
        if not failures:
            self.take([verdict], self._requests(0))  # Another target may fail it.
            return verdict, None
        fault = self.identify(verdict) or Finding(verdict)
        repeats = (len(failures), tries) if len(failures) < tries else None
        own = evolve(
            fault, verdict=verdict, laws=set(verdict.broken), failures=1, repeats=repeats, unsure=set()
        )
        if fault.verdict.case != case:
            own.needs = None
            own.evidence = fault.evidence and evolve(fault.evidence, case="a case of this fault")
        self.explainer.explain(own, self.findings)
        return verdict, own
