"""Finds what a shrunk failure needs, by the single edits that make it pass."""

from __future__ import annotations

from itertools import islice

from fitlaws.core.registry import TRAITS
from fitlaws.core.verdict import Verdict
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import sendable

_EDITS = 150
_SAID_BY = {
    "builtin-kind": {"cpu", "memory"},
    "finish": {"finish-twice", "withdrawal"},
    "many-digits": {"huge"},
    "node-update": {"node-grows", "node-shrinks"},
    "other-kind": {"named"},
    "restart": {"crash"},
}
"""Conditions that go without saying beside one of these."""
_OF_KINDS = {"cpu", "memory", "builtin-kind", "other-kind"}
_COUNTS = {"several-tasks", "many-tasks"}
_NUMBERS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def find_needs(judge: Judge, verdict: Verdict, runs: int = 1) -> tuple[frozenset[str], str | None]:
    """The conditions without which the case passes, and a sentence that says so.

    Each edit is judged `runs` times, for a system that chooses at random.
    """
    operation = verdict.operation
    swaps = list(operation.family.swaps(verdict.case))
    drafts = [*swaps, *islice(operation.shrinks(verdict.case, True), _EDITS)]
    edits = list(sendable(judge, drafts, but=[verdict.case.text]))
    verdicts = judge.judge(edits * runs, follow=not verdict.direct)
    failing = {id(it.case) for it in verdicts if it.broken}
    passing = [it for it in verdicts[: len(edits)] if it.passed and id(it.case) not in failing]
    # An edit that brings in something new may have traded this fault for another.
    allowed = verdict.traits | operation.incidental | _OF_KINDS
    alike = [it for it in verdicts if it.broken and it.key == verdict.key and it.traits <= allowed]
    # A case passes once its only kind is gone, which does not show that it had to be this kind.
    swapped = [it for it in passing if it.case in swaps]
    needs = frozenset(
        condition
        for condition in verdict.conditions - operation.incidental
        if any(condition not in it.conditions for it in (swapped if condition in _OF_KINDS else passing))
        or condition == "many-tasks"
        if all(condition in it.conditions for it in alike)
    )
    return needs, _sentence(verdict, needs, passing, alike)


def _sentence(
    verdict: Verdict, needs: frozenset[str], passing: list[Verdict], alike: list[Verdict]
) -> str | None:
    fails, passes = [], []
    counts = verdict.operation.family.counts
    for noun, own in counts(verdict.case).items():
        fewer = any(counts(it.case)[noun] == own - 1 for it in passing)
        if own > 1 and fewer and all(counts(it.case)[noun] >= own for it in alike):
            fails.append(_counted(own, noun))
            passes.append(f"with {_counted(own - 1, noun)}")
    said = [it for it in sorted(needs - _COUNTS) if not needs & _SAID_BY.get(it, set())]
    words = [TRAITS[it].words if it in TRAITS else it for it in said]
    if len(said) == 1:
        passes.append(
            "with another kind" if said[0] in _OF_KINDS else f"without {words[0] if fails else 'it'}"
        )
    elif said:
        passes.append("without any one of the rest" if fails else "without any one of these")
    return f"Fails with {_listed(fails + words, 'and')}; passes {_listed(passes, 'or')}." if passes else None


def _counted(count: int, noun: str) -> str:
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else count} {noun}{'s' * (count > 1)}"


def _listed(items: list[str], joiner: str) -> str:
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else items[0]
