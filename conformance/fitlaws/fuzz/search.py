"""One worker's search."""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from fitlaws.core.operation import Case
from fitlaws.core.registry import trusted_case
from fitlaws.core.wire import digest
from fitlaws.coverage.guide import Guide
from fitlaws.coverage.inspector import Inspector
from fitlaws.coverage.meter import Meter
from fitlaws.engine.against import Other
from fitlaws.engine.behaviour import marks
from fitlaws.engine.check import Check
from fitlaws.engine.events import BatchJudged, Event, Found
from fitlaws.engine.triage import Budget
from fitlaws.errors import AdapterError, SetupError
from fitlaws.fuzz.corpus import CorpusEntry
from fitlaws.fuzz.findings import Findings
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.messages import (
    BrokeDown,
    Counted,
    Covered,
    Message,
    NewBehaviour,
    Ready,
    ScopeExhausted,
    Shared,
)
from fitlaws.fuzz.picker import CasePicker, PickedBatch
from fitlaws.fuzz.restartable import RestartableAdapter
from fitlaws.fuzz.scopes import scopes
from fitlaws.reports.record import target_record
from fitlaws.reports.types import Breakdown, Repeats

REMEMBERED = 300
"""The latest passing cases, on which diagnoses are tested."""
_SORTING_SHARE, _REVIEW_SHARE = 0.1, 0.05
"""Shares of a worker's time: for failures that resemble a finding, and for testing diagnoses."""
_HEAD_START = 2.0
_TELL_SECONDS = 0.5
_RETRIES, _RETRY_SECONDS = 5, 5.0


class Search:
    """Gives the engine endless cases and a budget in seconds. All that it learns goes to `tell`."""

    def __init__(
        self,
        job: Job,
        adapter: RestartableAdapter,
        tell: Callable[[Message], None],
        other: Other | None = None,
    ) -> None:
        self.inbox: deque[Shared] = deque()
        """Other threads may add to it."""
        self.stopping = False
        self._adapter, self._tell = adapter, tell
        self._check = check = Check(adapter, against=other, remembered=REMEMBERED)
        self._judge = judge = check.judge
        check.min_judged = job.min_judged
        self._inspector = inspector = Inspector.of(check, other) if job.coverage else None
        if inspector:
            inspector.meter.only_watched = True
            check.notes.append(
                "Coverage is that of the cases that guided the search; the others ran unmeasured."
            )
        if job.ordinary:
            check.limit_to_ordinary()
        check.require(job.required)
        check.load_baseline(job.baseline)
        check.require_entries(job.ops)
        ops = [op for op in job.ops if not judge.unsupported(op)]
        for op in ops:
            (check.recheck if job.recheck else check.rely_on_recording)(op)
        hello = adapter.hello
        about = target_record(job.target, check, operations=job.ops)
        edition = digest([hello.name, hello.version, hello.declared])
        tell(Ready(about | {"edition": edition, "min_judged": job.min_judged, "recorded": check.rechecked}))
        if missing := [op for op in job.required if op not in ops]:
            raise SetupError("; ".join(check.unjudged[op] for op in missing))
        if not ops:
            raise SetupError(f"the adapter has none of the operations {', '.join(job.ops)}")

        # Without a version, nothing says that this is the code on which a scope was exhausted.
        done = job.exhausted.get(edition, []) if hello.version and "@" not in job.target else []
        own = [it for op in ops for it in scopes(op, judge.dialects[op])][job.place :: job.places]
        due = [scope for scope in own if job.scopes and f"{scope.op}: {scope.name}" not in done]
        self._guide = (
            Guide(inspector.meter.sources, self._tell_coverage(inspector.meter, True)) if inspector else None
        )
        constants = self._guide.constants if self._guide else None
        self.picker = CasePicker(judge, {op: check.budget(op) for op in ops}, job.stream, due, constants)
        self.picker.put_first(case for op in ops for case in check.first_cases(op, job.saved))
        self._findings = Findings(job.target, check, tell)
        check.listener = self._listen
        self._budget = Budget(_HEAD_START, time.monotonic, timed=True)
        self._earned_at = self._next_review = time.monotonic()
        self._breakdowns: Counter[str] = Counter()
        self._told = self._progressed_at = 0.0

    def run(self, until: Callable[[], object] = lambda: False) -> None:
        """Search until `stopping` is set or `until` is true, and then judge what the adapter was sent."""
        while True:
            self._progressed_at = time.monotonic()
            try:
                self._check.run(self._batches(until), self._sorting_budget, hold=0)
                self._review()
                if self._inspector:  # The system may have imported more by now.
                    self._tell_coverage(self._inspector.meter, True)
                break
            except AdapterError as error:
                self._recover(error)
                if self.stopping:
                    break
        self.flush()

    def _batches(self, until: Callable[[], object]) -> Iterator[PickedBatch]:
        while True:
            while self.inbox:
                shared = self.inbox.popleft()
                self._findings.expect(shared.findings)
                self.picker.put_first(map(trusted_case, shared.cases))
                for entry in shared.entries:
                    self.picker.keep(entry)
            self._findings.adopt()
            if self.stopping or until():
                return
            batch = self.picker.next()
            if self._inspector:
                batch.lines = self._inspector.meter.watch(batch.cases[: batch.measured])
            yield batch

    def _sorting_budget(self, requests: int) -> Budget:
        budget, now = self._budget, time.monotonic()
        budget.left = min(_HEAD_START, budget.left + (now - self._earned_at) * _SORTING_SHARE)
        self._earned_at = now
        return budget

    def _listen(self, event: Event) -> None:
        match event:
            case Found():
                self._findings.announce()
            case BatchJudged(PickedBatch() as batch):
                self._learn(batch)
                batch.cases, batch.verdicts = [], []  # The next can reuse their memory while it is cached.
                if time.monotonic() >= self._next_review:
                    self._review()
                if time.monotonic() > self._told + _TELL_SECONDS:
                    self.flush()
                self._progressed_at = time.monotonic()

    def abandon(self) -> None:
        """After an interruption: hand over what would otherwise be lost."""
        self._findings.keep_unshrunk()
        self.flush()

    def flush(self) -> None:
        self._findings.announce()
        tally = self._check.tally
        refusals = {op: message[:500] for op, message in tally.refusals.items()}
        self._tell(Counted(tally.drain() | self._findings.take_counts(), refusals))
        if self._inspector:
            self._tell_coverage(self._inspector.meter, False)
        self._told = time.monotonic()

    def _tell_coverage(self, meter: Meter, with_functions: bool) -> Iterable[str]:
        """Returns the files whose functions it has listed."""
        functions = meter.functions() if with_functions else {}
        self._tell(Covered(meter.drain(), functions))
        return functions

    def _review(self) -> None:
        started = time.monotonic()
        self._check.review()
        if self._inspector:
            self._inspector.point(it for it in self._check.findings if it.is_new)
            self._inspector.group()
        self._judge.passes.clear()
        self._next_review = started + max(_TELL_SECONDS, (time.monotonic() - started) / _REVIEW_SHARE)

    def _learn(self, batch: PickedBatch) -> None:
        picker = self.picker
        picker.took(batch)
        for number, (tape, verdict) in enumerate(zip(batch.tapes, batch.verdicts, strict=False)):
            own = marks(verdict, verdict.classes) if number < (batch.sampled or 0) else set()
            if self._guide and number < batch.measured:
                own |= self._guide.marks(batch.op, batch.lines[number])
            if new := own - picker.corpus.seen:
                entry = CorpusEntry.of(batch.op, tape, new, batch.cases[number].text)
                if picker.keep(entry):
                    self._tell(NewBehaviour(entry))
        if (done := batch.scope_pass) and done.complete and done.issued:
            self._tell(
                ScopeExhausted({"operation": batch.op, "scope": done.scope.name, "cases": done.issued})
            )

    def _recover(self, error: AdapterError) -> None:
        """Keep the case that broke the adapter, start another, and see whether the case breaks that too."""
        self._findings.keep_unshrunk()
        if self._inspector:
            self._inspector.meter.forget()
        suspects = self._adapter.suspects(error)
        if not suspects:
            raise error
        first = breakdown(suspects[0], str(error))
        self._breakdowns[first["key"]] += 1
        self._tell(BrokeDown(first))
        if not self.stopping:
            self._adapter.restart()
            if self._breakdowns[first["key"]] <= 3:
                case, repeats = self.retry(suspects)
                self._tell(BrokeDown(first | {"case": case.data, "repeats": repeats, "times": 0}))
        self.picker.broke(suspects[0].op, time.monotonic() - self._progressed_at)
        if self.picker.always_breaks:
            raise error

    def retry(self, suspects: Sequence[Case]) -> tuple[Case, Repeats]:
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
        return case, {"failed": sum(outcomes), "of": len(outcomes)}

    def _breaks(self, case: Case) -> bool:
        try:
            self._judge.judge([case], follow=False)
        except AdapterError:
            self._adapter.restart()
            return True
        return False


def breakdown(case: Case, message: str) -> Breakdown:
    """Breakdowns of one operation whose messages begin alike count as one."""
    words = "".join(char for char in message.partition("\n")[0] if not char.isdigit())
    key = f"{case.op}: {words[:60]}"
    return {"key": key, "case": case.data, "message": message[:5000], "times": 1, "repeats": None}
