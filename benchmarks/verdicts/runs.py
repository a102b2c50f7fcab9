"""Checks of the small scheduler, made as `fitlaws check` makes them, with their reports as data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from attrs import frozen

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.operation import Case
from fitlaws.core.registry import MUTANTS, OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.engine.against import Other
from fitlaws.engine.check import Check
from fitlaws.engine.judge import Judge
from fitlaws.engine.update import Update
from fitlaws.formats.baseline import load_baseline
from fitlaws.reports.record import status_of, target_record
from fitlaws.targets._target import Target

from .adapter import Adapter

Report = dict[str, Any]
OPS = ("has_resource", "enforce", "history")


@frozen
class Runs:
    cases: int | None = None
    """For each operation, if not the default."""
    shuffle: bool = False

    def judge(self, faults: Sequence[str]) -> Judge:
        return Judge(Target(Adapter(*faults, shuffle=self.shuffle)).open())

    def check(
        self,
        faults: Sequence[str],
        seed: int,
        baseline: Path | None = None,
        against: Sequence[str] | None = None,
        until_red: bool = False,
    ) -> Report:
        other = None if against is None else Other(self.judge(against).adapter, "other")
        run = Check(self.judge(faults).adapter, seed, other)
        run.load_baseline(load_baseline(baseline) if baseline else [])
        for op in OPS:
            if not (until_red and any(it.is_new for it in run.findings)):
                run.search(op, self.cases or run.new_cases(op))
        report = target_record("tiny", run)
        return report | {"status": status_of(report)}

    def write_baseline(self, faults: Sequence[str], seed: int, path: Path) -> None:
        update = Update(Check(self.judge(faults).adapter, seed), path)
        for op in OPS:
            update.search(op, self.cases and 3 * self.cases)
        update.write()

    def _cases(self, judge: Judge, seed: int) -> Iterator[Case]:
        """Those of a check."""
        for op in OPS:
            source = RandomSource(f"{seed}/{op}")
            for _ in range(self.cases or OPERATIONS[op].cases):
                yield OPERATIONS[op].generate(source, judge.dialects[op])

    def commonest_law(self, fault: str) -> str:
        judge = self.judge([fault])
        verdicts = judge.judge(list(self._cases(judge, 0)), follow=False)
        return Counter(it.law for it in verdicts if it.broken).most_common(1)[0][0]

    def shows(self, first: str, second: str, seed: int) -> bool:
        """Does any case of the check with this seed fail with both faults, and pass with the first alone?"""
        both, one = self.judge([first, second]), self.judge([first])
        runs = 20 if self.shuffle else 1
        return any(
            both.judge([case], False)[0].broken and all(it.passed for it in one.judge([case] * runs, False))
            for case in self._cases(both, seed)
        )

    def refutes(self, fault: str, finding: Report) -> bool:
        """Do the fault and the mutants that were named for it differ on any of many fresh cases?"""
        changes = dict.fromkeys(change for name in finding["mutants"] for change in MUTANTS[name].changes)
        system = self.judge([fault])
        model = Judge(ReferenceAdapter(*changes), system.dialects)
        operation, source = OPERATIONS[finding["case"]["op"]], RandomSource("refute")
        cases = [operation.generate(source, system.dialects[operation.name]) for _ in range(operation.cases)]
        for words, outside in (("other than cpu", "builtin-kind"), ("for cpu and memory", "other-kind")):
            if words in finding["diagnosis"]:
                cases = [
                    it for it in cases if outside not in operation.traits(it) | operation.family.details(it)
                ]
        return any(
            all(
                bool(it.broken) != bool(ours.broken)
                for it in model.judge(list(operation.orders(ours.case)), False)
            )
            for ours in system.judge(cases, follow=False)
        )
