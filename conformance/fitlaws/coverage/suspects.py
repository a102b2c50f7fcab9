"""Points at the lines that best tell a finding's failing cases from their nearest passing ones."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import sqrt

from fitlaws.adapters.lines import Lines
from fitlaws.core.operation import Case
from fitlaws.core.source import RandomSource
from fitlaws.core.wire import digest
from fitlaws.coverage.meter import Meter
from fitlaws.coverage.source import SourceFile, Sources
from fitlaws.engine.finding import Finding, Suspect
from fitlaws.engine.form import crash_of
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import generated, sendable

MOST = 5
_ROUNDS = 3
_OPERATOR = re.compile(r"[<>!=]=|[-+*/%]=| [-+*/<>%] |&&|\|\||\b(?:and|or|not|min|max)\b|!\w")

Place = tuple[str, int]
Changes = Callable[[SourceFile], set[int]]
"""The lines of a file that another version lacks."""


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


def _signs(ran: Lines, sources: Sources) -> Iterator[tuple[str, int, bool]]:
    """Each line that ran, with True. Each first line of a branch that was passed by, with False."""
    for file, counts in ran.items():
        yield from ((file, line, True) for line in counts)
        for guard, body in sources[file].bodies.items():
            if counts.get(guard, 0) > counts.get(body, 0):
                yield file, body, False


def rank(
    failing: Sequence[Lines], passing: Sequence[Lines], sources: Sources, changes: Changes | None = None
) -> list[Suspect]:
    """By Ochiai's measure. A line in a branch also lends its score to the condition that chose it."""
    in_failing, in_passing = (
        Counter(sign for ran in runs for sign in _signs(ran, sources)) for runs in (failing, passing)
    )
    scores = defaultdict[Place, float](float)
    for (file, line, ran), count in in_failing.items():
        score = count / sqrt(len(failing) * (count + in_passing[file, line, ran]))
        for each in filter(None, [ran and line, sources[file].guards.get(line)]):
            scores[file, each] = max(scores[file, each], score)
    changed = {file: changes(sources[file]) if changes else set() for file in {file for file, _ in scores}}

    def weight(place: Place) -> tuple[bool, float]:
        file, line = place
        operators = len(_OPERATOR.findall(sources[file].code.get(line, "")))
        return line in changed[file], scores[place] * (1 if operators else 0.7)

    places = sorted((it for it in sorted(scores) if sources[it[0]].acts(it[1])), key=weight, reverse=True)
    return [
        Suspect(
            str(sources[file].path), line, sources[file].lines.get(line, "").strip(), *weight((file, line))
        )
        for file, line in places[:MOST]
    ]
