"""Runs the cases whose lines are compared to find a finding's suspects."""

from __future__ import annotations

from itertools import islice

from fitlaws.adapters.lines import Lines
from fitlaws.core.operation import Case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import digest
from fitlaws.coverage.meter import Meter
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import crash_of
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import generated, sendable

_ROUNDS = 3


def contrast(judge: Judge, meter: Meter, finding: Finding, count: int) -> tuple[list[Lines], list[Lines]]:
    """The lines of about `count` runs: those that fail as the finding does, and those beside them that pass.

    Each round goes on from the failures of those before, so that in the end they have little else in common.
    """
    first, operation = finding.verdict, finding.verdict.operation
    shown = [first, *(it for form, it in finding.forms.items() if form not in finding.unsure)]
    shown = [it for it in shown if it.operation is operation]
    signs = {(it.key, crash_of(it)) for it in shown}
    source, dialect, size = RandomSource(digest(first.case.data)), judge.dialects[finding.op], count // 6
    failing: list[Lines] = []
    passing: list[Lines] = []
    parents, tried = [it.case for it in shown], set[bytes]()
    drafts = [*parents, *islice(operation.shrinks(first.case, False), size)]
    drafts += generated(operation, dialect, size, source)
    for _ in range(1 + _ROUNDS):
        cases, drafts = list(sendable(judge, drafts, tried)), list[Case]()
        tried.update(it.text for it in cases)
        for ran, verdict in zip(meter.watch(cases), judge.judge(cases, not first.direct), strict=True):
            if verdict.passed:
                passing.append(ran)
            elif not (verdict.broken and (verdict.key, crash_of(verdict)) in signs):
                continue
            elif (cut := verdict.trimmed().case) != verdict.case:
                drafts.append(cut)  # What ran after the broken step is no evidence.
            else:
                failing.append(ran)
                parents.append(cut)
                drafts += filter(None, [operation.before(cut, verdict.violation.step)])
        if near := operation.family.near:
            drafts = drafts[:size] + [near(source.pick(parents), source) for _ in range(size)]
    return failing, passing
