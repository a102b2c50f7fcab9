"""Scores the laws against a mutant."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import frozen

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS, Mutant
from fitlaws.core.source import RandomSource
from fitlaws.engine.judge import Judge


@frozen
class Catch:
    op: str
    laws: tuple[str, ...]
    """The laws that the first failing case broke."""
    after: int
    """How many cases of that operation it took."""


def score(mutant: Mutant, seeds: Iterable[int]) -> list[Catch]:
    """For each seed that has one, a failure among the cases that a default check would generate."""
    judge = Judge(ReferenceAdapter(*mutant.changes))
    catches: list[Catch] = []
    for seed in seeds:
        likely = _first_catch(judge, seed, [catches[-1].op]) if catches else None
        if catch := likely or _first_catch(judge, seed, judge.dialects):
            catches.append(catch)
    return catches


def _first_catch(judge: Judge, seed: int, ops: Iterable[str]) -> Catch | None:
    sources = {op: RandomSource(f"{seed}/{op}") for op in ops}
    # The operations take turns, so that a mutant of the last does not wait for all the others.
    for index in range(max(OPERATIONS[op].cases for op in sources)):
        cases = [
            OPERATIONS[op].generate(source, judge.dialects[op])
            for op, source in sources.items()
            if index < OPERATIONS[op].cases
        ]
        for verdict in judge.judge(cases):
            if verdict.broken:
                return Catch(verdict.case.op, tuple(verdict.broken), index + 1)
    return None
