"""One worker's search."""

from __future__ import annotations

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from attrs import define

from fitlaws.core.operation import Failure
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case, digest
from fitlaws.engine.against import Other
from fitlaws.engine.behaviour import marks
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judging
from fitlaws.engine.triage import Budget
from fitlaws.errors import AdapterError, SetupError
from fitlaws.fuzz.corpus import CorpusEntry
from fitlaws.fuzz.findings import Findings
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.picker import Batch, CasePicker
from fitlaws.fuzz.restartable import RestartableAdapter, Ticket
from fitlaws.fuzz.scopes import scopes
from fitlaws.reports.record import Record, target_record

Message = tuple[str, Any]

_UNDER_WAY = 6
"""Batches that a program has in hand, so that neither side waits for the other."""
REMEMBERED = 300
"""The latest passing cases, on which diagnoses are tested."""
_SORTING_SHARE, _REVIEW_SHARE = 0.1, 0.05
"""Of a worker's time: for failures that resemble a finding, and for testing diagnoses."""
_HEAD_START = 2.0
_TELL_SECONDS = 0.5
_RETRIES, _RETRY_SECONDS = 5, 5.0


@define(eq=False)
class _Flight:
    batch: Batch
    judging: Judging
    ticket: Ticket
    seconds: float = 0.0


class Search:
    """Call `step` again and again, then `finish`. All that it learns goes to `tell`."""

    def __init__(
        self,
        job: Job,
        adapter: RestartableAdapter,
        tell: Callable[[str, Any], None],
        other: Other | None = None,
    ) -> None:
        self.inbox: deque[Message] = deque()
        """Takes "findings", "cases" and "entries" from elsewhere. Any thread may add to it."""
        self.stopping = False
        self._adapter, self._tell = adapter, tell
        self._check = check = Check(adapter, against=other, remembered=REMEMBERED)
        self._judge = judge = check.judge
        check.require(job.required)
        check.load_baseline(job.baseline)
        check.require_entries(job.ops)
        ops = [op for op in job.ops if not judge.unsupported(op)]
        for op in ops:
            check.recheck(op)
        hello = adapter.hello
        about = target_record(job.target, check, operations=job.ops)
        edition = digest([hello.name, hello.version, hello.declared])
        tell("ready", about | {"edition": edition, "min_judged": job.min_judged, "recorded": check.rechecked})
        if missing := [op for op in job.required if op not in ops]:
            raise SetupError("; ".join(check.unjudged[op] for op in missing))
        if not ops:
            raise SetupError(f"the adapter has none of the operations {', '.join(job.ops)}")

        # Without a version, nothing says that this is the code on which a scope was exhausted.
        done = job.exhausted.get(edition, []) if hello.version and "@" not in job.target else []
        own = [it for op in ops for it in scopes(op, judge.dialects[op])][job.place :: job.places]
        due = [scope for scope in own if job.scopes and f"{scope.op}: {scope.name}" not in done]
        self.picker = CasePicker(judge, {op: check.budget(op) for op in ops}, job.stream, due)
        self.picker.put_first(case for op in ops for case in check.first_cases(op, job.saved))
        self._findings = Findings(job.target, check, tell)
        check.triage.on_finding = self._findings.announce
        self._budget = Budget(_HEAD_START, time.monotonic, timed=True)
        self._earned = self._next_review = time.monotonic()
        self._flights: deque[_Flight] = deque()
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._breakdowns: Counter[str] = Counter()
        self._told = 0.0

    def step(self) -> None:
        started = time.monotonic()
        try:
            self._read_inbox()
            while not self.stopping and len(self._flights) < (_UNDER_WAY if self._adapter.pipelined else 1):
                batch = self.picker.next()
                judging = self._judge.judging(batch.cases)
                self._flights.append(_Flight(batch, judging, self._adapter.submit(next(judging))))
            if self._flights:
                self._advance(self._flights.popleft())
            if time.monotonic() >= self._next_review:
                self._review()
        except AdapterError as error:
            self._recover(error, started)
        if self._counts and time.monotonic() > self._told + _TELL_SECONDS:
            self.flush()

    def finish(self) -> None:
        """Judge what the adapter has in hand."""
        self.stopping = True
        while self._flights:
            self.step()
        self._next_review = 0.0
        self.step()
        self.flush()

    def abandon(self) -> None:
        """After an interruption: hand over what would otherwise be lost."""
        self._findings.keep_unshrunk()
        self.flush()

    def flush(self) -> None:
        self._findings.announce()
        counts, self._counts = self._counts, defaultdict(Counter)
        self._tell("counts", {**counts, **self._findings.take_counts()})
        self._told = time.monotonic()

    def _review(self) -> None:
        started = time.monotonic()
        self._check.review()
        self._judge.passes.clear()
        self._next_review = started + max(_TELL_SECONDS, (time.monotonic() - started) / _REVIEW_SHARE)

    def _read_inbox(self) -> None:
        while self.inbox:
            kind, items = self.inbox.popleft()
            if kind == "findings":
                self._findings.expect(items)
            elif kind == "cases":
                self.picker.put_first(items)
            else:
                for data in items:
                    self.picker.corpus.add(CorpusEntry.unpack(data))
        self._findings.adopt()

    def _advance(self, flight: _Flight) -> None:
        started = time.monotonic()
        try:
            requests = flight.judging.send(self._adapter.collect(flight.ticket))
        except StopIteration as end:
            self.picker.took(flight.batch, flight.seconds + time.monotonic() - started)
            self._learn(flight.batch, end.value)
        else:
            flight.ticket = self._adapter.submit(requests)
            flight.seconds += time.monotonic() - started
            self._flights.append(flight)

    def _learn(self, batch: Batch, verdicts: list[Verdict]) -> None:
        failures = [verdict for verdict in verdicts if verdict.broken]
        self._count(batch.op, verdicts, failures)
        if failures or self._check.against:
            budget, now = self._budget, time.monotonic()
            budget.left = min(_HEAD_START, budget.left + (now - self._earned) * _SORTING_SHARE)
            self._earned = now
            self._check.take(verdicts, budget)
        for tape, verdict in zip(batch.tapes, verdicts, strict=False):
            classes = {*verdict.traits, *verdict.operation.classes(verdict.case)}
            if verdict.judged:
                self._counts["sampled"][batch.op] += 1
                self._counts[f"classes {batch.op}"].update(classes)
            if new := marks(verdict, classes) - self.picker.corpus.seen:
                entry = CorpusEntry.of(batch.op, tape, new)
                if self.picker.corpus.add(entry):
                    self._tell("entry", entry.pack())
        if (scope_pass := batch.scope_pass) and scope_pass.complete and scope_pass.issued:
            self._tell(
                "exhausted",
                {"operation": batch.op, "scope": scope_pass.scope.name, "cases": scope_pass.issued},
            )

    def _count(self, op: str, verdicts: list[Verdict], failures: list[Verdict]) -> None:
        counts = self._counts
        counts["laws"].update(chain.from_iterable([verdict.held for verdict in verdicts]))
        counts["laws"].update(law for verdict in failures for law in verdict.broken)
        counts["sent"][op] += len(verdicts)
        counts["tested"][op] += sum(len(it.held) > 1 or it.tested for it in verdicts)
        unjudged = [it.answer for it in verdicts if not (it.held or it.broken)]
        if len(verdicts) > len(unjudged):
            counts["checked"][op] += len(verdicts) - len(unjudged)
        if refusals := [answer for answer in unjudged if isinstance(answer, Failure)]:
            if not counts["refused"][op]:
                self._tell("refusal", [op, refusals[0].message[:500]])
            counts["refused"][op] += len(refusals)

    def _recover(self, error: AdapterError, since: float) -> None:
        """Keep the case that broke the adapter, start another, and see whether the case breaks that too."""
        self._findings.keep_unshrunk()
        suspects = self._adapter.suspects(error)
        if not suspects:
            raise error
        self._flights.clear()
        first = breakdown(suspects[0], str(error))
        self._breakdowns[first["key"]] += 1
        news = self._breakdowns[first["key"]] <= 3
        self._tell("breakdown", first)
        if not self.stopping:
            self._adapter.restart()
            if news:
                self._tell("retried", first | self.retry(suspects))
        self.picker.broke(suspects[0]["op"], time.monotonic() - since)
        if self.picker.hopeless:
            raise error

    def retry(self, suspects: Sequence[Case]) -> Record:
        """The first of these cases that breaks the adapter on its own, and how often it does."""
        self._adapter.retrying = True
        try:
            culprit = next((case for case in suspects if self._breaks(case)), None)
            case, outcomes = culprit or suspects[0], [culprit is not None]
            deadline = time.monotonic() + _RETRY_SECONDS
            while len(outcomes) < _RETRIES and time.monotonic() < deadline and not self.stopping:
                outcomes.append(self._breaks(case))
        finally:
            self._adapter.retrying = False
        return {"case": case, "repeats": {"failed": sum(outcomes), "of": len(outcomes)}}

    def _breaks(self, case: Case) -> bool:
        try:
            self._judge.judge([case], follow=False)
        except AdapterError:
            self._adapter.restart()
            return True
        return False


def breakdown(case: Case, message: str) -> Record:
    """Breakdowns of one operation whose messages begin alike count as one."""
    words = "".join(char for char in message.partition("\n")[0] if not char.isdigit())
    return {"key": f"{case['op']}: {words[:60]}", "case": case, "message": message[:5000], "repeats": None}
