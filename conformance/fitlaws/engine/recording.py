"""Chooses the passing cases that a baseline records: those beside each known fault, and the most varied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case, encode
from fitlaws.engine.behaviour import marks
from fitlaws.engine.judge import Judge

RUNS = 3
_SMALL = 0.35
"""The share that is chosen among the smallest cases, so that a regression can be shown by a small one."""


def _marks(verdict: Verdict) -> set[object]:
    classes = {*verdict.conditions, *verdict.operation.classes(verdict.case)}
    return {*marks(verdict, classes), *combinations(sorted(classes), 2)}


def _most_varied(verdicts: Sequence[Verdict]) -> Iterator[Verdict]:
    """In rounds. Each takes the cases that show something which has been taken only so often."""
    left = [(verdict, _marks(verdict)) for verdict in verdicts]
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


def choose(passes: Iterable[Verdict], count: int) -> list[Verdict]:
    by_text = {encode(verdict.case): verdict for verdict in passes if verdict.tested}
    ordered = [by_text[text] for text in sorted(by_text, key=len)]
    third = len(ordered) // 3
    small = [it for it, _ in zip(_most_varied(ordered[:third]), range(int(count * _SMALL)), strict=False)]
    chosen = set(small)
    rest = _most_varied([it for it in reversed(ordered) if it not in chosen])
    return small + [it for it, _ in zip(rest, range(count - len(small)), strict=False)]


def steady(judge: Judge, passes: Sequence[Verdict]) -> tuple[list[Case], int]:
    """The cases that pass `RUNS` times, under other names too, and how many did not."""
    kept = [verdict.case for verdict in passes]
    if not passes:
        return [], 0
    operation = passes[0].operation
    dialect = judge.dialects[operation.name]
    for number in range(1, RUNS):
        again = judge.judge([operation.family.renamed(case, number, dialect) for case in kept], follow=False)
        kept = [case for case, verdict in zip(kept, again, strict=True) if not verdict.broken]
    return sorted(kept, key=lambda case: (len(text := encode(case)), text)), len(passes) - len(kept)
