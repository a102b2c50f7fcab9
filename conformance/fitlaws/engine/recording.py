"""Chooses the cases that a baseline records: those beside each known fault, and the most varied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice

from fitlaws.core.law import Failure
from fitlaws.core.verdict import Verdict
from fitlaws.engine.behaviour import marks
from fitlaws.engine.judge import Judge

RUNS = 3
_FAILING = 300
_SMALL = 0.35
"""The share that is chosen among the smallest cases, so that a regression can be shown by a small one."""


def _marks(verdict: Verdict) -> set[object]:
    classes = {*verdict.conditions, *verdict.operation.classes(verdict.case)}
    return {*marks(verdict, classes), *combinations(sorted(classes), 2)}


def _most_varied(left: list[tuple[Verdict, set[object]]]) -> Iterator[Verdict]:
    """Goes over the cases in rounds. Each round takes those with a mark that few taken so far have."""
    taken: Counter[object] = Counter()
    often = 1
    while left:
        rest = []
        for verdict, own in left:
            if any(taken[mark] < often for mark in own):
                taken.update(own)
                yield verdict
            else:
                rest.append((verdict, own))
        left, often = rest, often + 1 + often // 2


def choose(verdicts: Iterable[Verdict], count: int) -> list[Verdict]:
    by_text = {verdict.case.text: verdict for verdict in verdicts if verdict.tested}
    marked = [(by_text[text], _marks(by_text[text])) for text in sorted(by_text, key=len)]
    small = list(islice(_most_varied(marked[: len(marked) // 3]), int(count * _SMALL)))
    chosen = set(small)
    rest = _most_varied([it for it in reversed(marked) if it[0] not in chosen])
    return [*small, *islice(rest, count - len(small))]


def choose_failing(failures: Iterable[Verdict], budget: int) -> list[Verdict]:
    """Not crashes, as no other law was checked on those, nor failures that need further requests."""
    direct = (it.trimmed() for it in failures if it.direct and type(it.answer) is not Failure)
    return choose(direct, min(_FAILING, budget // 4))


def steady(judge: Judge, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Those whose case has the same outcome on `RUNS` runs, under other names too. The shortest is first."""
    for number in range(1, RUNS):
        cases = [
            it.operation.family.renamed(it.case, number, judge.dialects[it.operation.name]) for it in verdicts
        ]
        pairs = zip(verdicts, judge.judge(cases, follow=False), strict=True)
        verdicts = [first for first, again in pairs if _outcome(first) == _outcome(again)]
    return sorted(verdicts, key=lambda it: (len(it.case.text), it.case.text))


def _outcome(verdict: Verdict) -> tuple[int, set[str]] | None:
    return (verdict.violation.step, set(verdict.broken)) if verdict.broken else None
