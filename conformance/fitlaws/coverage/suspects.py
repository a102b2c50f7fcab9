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
_LENT = 0.7
"""How far a condition goes by the best of its branches, and not by its own score."""
_DECIDES = re.compile(r"[<>!=]=|[-+*/%]=| [-+*/<>%] |&&|\|\||!\w|\b(?:and|or|not|min|max)\b")
_ASKS = re.compile(r"\b(?:if|elif|while)\b")
_CHECKS = re.compile(r"\s*(?:assert\b|if err != nil \{)")
_OBEYS = re.compile(r"\b(?:[Tt]rue|[Ff]alse|break|continue)\b")
_TOPIC = re.compile(
    "resource|reserv|capacit|availab|allocat|quota|cpu|gpu|device|constrain|restrict|enough|fits?\\b|claim"
    "|acquire|release|decide|candidate|valid|filter|assign|place|bind|evict|preempt|steal|amount|free\\b",
    re.IGNORECASE,
)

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
    failing: Sequence[Lines],
    passing: Sequence[Lines],
    sources: Sources,
    changes: Changes | None = None,
    crash: str = "",
) -> list[Suspect]:
    """By Ochiai's measure, and by what the line says. `crash` is the message, if the system crashed."""
    in_failing, in_passing = (
        Counter(sign for ran in runs for sign in _signs(ran, sources)) for runs in (failing, passing)
    )
    own, best = dict[Place, float](), defaultdict[Place, float](float)
    for (file, line, ran), count in in_failing.items():
        score = count / sqrt(len(failing) * (count + in_passing[file, line, ran]))
        own |= {(file, line): score} if ran else {}
        for each in filter(None, [ran and line, sources[file].guards.get(line)]):
            best[file, each] = max(best[file, each], score)  # A branch lends its score to its condition.
    changed = {file: changes(sources[file]) if changes else set() for file in {file for file, _ in best}}

    def weight(place: Place) -> tuple[bool, bool, float]:
        source, line = sources[place[0]], place[1]
        evidence = best[place] ** _LENT * own.get(place, best[place]) ** (1 - _LENT)
        raised = crash.endswith(f" {source.path.name}:{line})")
        return line in changed[place[0]], raised, evidence * _likelihood(source, line)

    places = sorted((it for it in sorted(best) if sources[it[0]].acts(it[1])), key=weight, reverse=True)
    return [
        Suspect(str(it.path), line, it.lines.get(line, "").strip(), line in changed[file], best[file, line])
        for file, line in places[:MOST]
        for it in [sources[file]]
    ]


def _likelihood(source: SourceFile, line: int) -> float:
    """How apt a line is to hold a fault of resource logic, whatever ran."""
    text, function = source.code.get(line, ""), source.functions.get(line, ())
    on_topic = sum(bool(_TOPIC.search(source.code[it])) for it in function) / max(1, len(function))
    kinds = (_DECIDES, 1.0), (_ASKS, 0.99), (_OBEYS, 0.8)  # A bare condition may have lost its `!`.
    decides = next((weight for pattern, weight in kinds if pattern.search(text)), 0.7)
    decides *= 0.8 if _CHECKS.match(text) else 1
    return decides * (0.7 + 0.3 * min(1, 4 * on_topic))
