"""One target's check: its baseline, then saved failures, then generated cases."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from attrs import evolve

from fitlaws.adapters.base import Adapter
from fitlaws.baseline import Entry
from fitlaws.choices import RandomSource
from fitlaws.engine.diagnose import Diagnosis
from fitlaws.engine.finding import Finding, Signature
from fitlaws.engine.judge import Judge, Verdict
from fitlaws.engine.triage import Triage
from fitlaws.errors import AdapterError
from fitlaws.operation import Failure
from fitlaws.operations import JUDGED
from fitlaws.wire import Case

Progress = Callable[[str, int, int], None]
"""Told the operation, how many of its cases are done, and how many there will be."""

_BATCH = 250
_ENTRY_TRIES = 100
"""A fault that shows on one run in five is missed by this many about once in five billion checks."""


class Tally:
    """What has been judged so far."""

    def __init__(self) -> None:
        self.checked: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()
        self.refusals: dict[str, str] = {}
        """For each operation, one message that it was refused with."""
        self.held: Counter[str] = Counter()
        self.broken: Counter[str] = Counter()
        self.classes: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            op = verdict.case["op"]
            if verdict.judged:
                self.checked[op] += 1
                self.held.update(verdict.held)
                self.broken.update(verdict.broken.keys())
                self.classes[op].update({*verdict.traits, *verdict.operation.classes(verdict.case)})
            elif isinstance(verdict.answer, Failure):
                self.refused[op] += 1
                self.refusals.setdefault(op, verdict.answer.message)


class Check:
    """Run it one operation at a time, or on given cases; `fitlaws.reports.record` turns it into a report."""

    def __init__(self, adapter: Adapter, seed: int = 0) -> None:
        self.hello = adapter.hello
        self.seed = seed
        self.judge = Judge(adapter)
        self.triage = Triage(self.judge)
        self.tally = Tally()
        self.stale: list[Entry] = []
        self.notes: list[str] = []
        self.started = time.monotonic()
        if self.hello.unknown:
            self.notes.append(f"Unknown operations were left unchecked: {', '.join(self.hello.unknown)}.")

    def load_baseline(self, entries: Iterable[Entry]) -> None:
        """Replay each entry's case. Only an entry that still fails excuses anything."""
        gone: list[Entry] = []
        for entry in entries:
            if entry.target not in (None, self.hello.name):
                continue
            if entry.case["op"] == "upgrade" and "upgrade" not in self.judge.dialects:
                continue  # It is for `fitlaws upgrade` to say whether that one is stale.
            verdict = None if self.judge.cannot_send(entry.case) else self._reproduce(entry)
            if verdict is None:
                (self.stale if entry.binding else gone).append(entry)
                continue
            diagnosis = Diagnosis(entry.behaves_as) if entry.behaves_as else None
            signatures = list(entry.covers or ([] if diagnosis else [Signature.of(verdict)]))
            self.triage.add(Finding(verdict, diagnosis, signatures, entry))
        if gone:
            self.notes.append(
                f"Known faults that this version does not show: {', '.join(it.id for it in gone)}."
            )

    def _reproduce(self, entry: Entry) -> Verdict | None:
        for tries in (1, 9, _ENTRY_TRIES - 10):
            for verdict in self.judge.judge([entry.case] * tries):
                if entry.law in verdict.broken:
                    return verdict
        return None

    def budget(self, op: str) -> int:
        """How many cases the operation gets by default."""
        return self.hello.cases.get(op, JUDGED[op].cases)

    def search(
        self, op: str, count: int, saved: Sequence[Case] = (), progress: Progress | None = None
    ) -> None:
        if self.judge.unsupported(op):
            return
        generate, dialect = JUDGED[op].generate, self.judge.dialects[op]
        source = RandomSource(f"{self.seed}/{op}")
        first = [case for case in saved if case["op"] == op and not self.judge.cannot_send(case)]
        self.triage.sort(self._failures(first), budget=20_000)
        failures: list[Verdict] = []
        before = self.judge.requests
        try:
            for done in range(0, count, _BATCH):
                if progress:
                    progress(op, done, count)
                size = min(_BATCH, count - done)
                failures += self._failures([generate(source, dialect) for _ in range(size)])
                if len(failures) > 5000 or done + size == count:
                    self.triage.sort(failures, budget=max(300, (self.judge.requests - before) // 2))
                    failures, before = [], self.judge.requests
        except AdapterError:
            self.triage.salvage(failures)
            raise

    def _failures(self, cases: Sequence[Case]) -> list[Verdict]:
        verdicts = self.judge.judge(cases)
        self.tally.count(verdicts)
        return [verdict for verdict in verdicts if verdict.broken]

    def replay(self, case: Case) -> tuple[Verdict, Finding | None]:
        """Judge one case as it is. If it fails, the finding shows this case, with its fault's diagnosis."""
        tries = 1 if JUDGED[case["op"]].exact else 20
        verdicts = self.judge.judge([case] * tries)
        failures = [verdict for verdict in verdicts if verdict.broken]
        verdict = (failures or verdicts)[0]
        self.tally.count([verdict])
        if not failures:
            return verdict, None
        fault = self.triage.identify(verdict.witness or verdict) or Finding(verdict)
        repeats = (len(failures), tries) if len(failures) < tries else None
        return verdict, evolve(fault, verdict=verdict, laws=set(verdict.broken), failures=1, repeats=repeats)
