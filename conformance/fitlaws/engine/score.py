"""Scores the laws against a mutant."""

from __future__ import annotations

from attrs import frozen

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.choices import RandomSource
from fitlaws.engine.judge import Judge
from fitlaws.mutants import Mutant
from fitlaws.operations import OPERATIONS


@frozen
class Catch:
    laws: tuple[str, ...]
    """The laws that the first failing case broke."""
    after: int
    """How many cases of that operation it took."""


def first_catch(mutant: Mutant, seed: int) -> Catch | None:
    """The first failure among the cases that a default check with this seed would generate."""
    judge = Judge(ReferenceAdapter(*mutant.changes))
    sources = {op: RandomSource(f"{seed}/{op}") for op in judge.dialects}
    # The operations take turns, so that a mutant of the last does not wait for all the others.
    for index in range(max(OPERATIONS[op].cases for op in sources)):
        cases = [
            OPERATIONS[op].generate(source, judge.dialects[op])
            for op, source in sources.items()
            if index < OPERATIONS[op].cases
        ]
        for verdict in judge.judge(cases):
            if verdict.broken:
                return Catch(tuple(verdict.broken), index + 1)
    return None
