"""Points at the lines that best tell a finding's failing cases from their nearest passing ones."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import log, sqrt
from operator import mul
from typing import NamedTuple

from fitlaws.adapters.lines import Lines
from fitlaws.coverage.source import SourceFile, Sources
from fitlaws.engine.finding import Suspect

MOST = 5
_CHOICE = re.compile(
    r"[<>!=]=|[-+*/%]=| [-+*/<>%] |&&|\|\|"
    r"|\b(?:if|elif|while|and|or|min|max|[Tt]rue|[Ff]alse|break|continue|[01])\b"
)
_CHECKS = re.compile(r"\s*(?:assert\b|if err != nil \{)")
_HAS_EFFECT = re.compile(r"\breturn \S|^\s*\w+\.\S+ [-+]?= ")
_LEAVES = re.compile(r"\s*(?:return|continue|break|raise)\b")
_CHARGES = re.compile(r"[-+]= ")
_SUM_BY_METHOD = re.compile(r"\.(?:add|sub|subtract|update)(?:to|from)?\(", re.IGNORECASE)
_TOPIC = re.compile(
    "resource|reserv|capacit|availab|allocat|quota|cpu|gpu|device|constrain|restrict|enough|fits?\\b|claim"
    "|acquire|release|decide|candidate|valid(?!at)|filter|assign|place|bind|evict|preempt|steal|amount|free\\b",
    re.IGNORECASE,
)

Place = tuple[str, int]
Changes = Callable[[SourceFile], set[int]]
"""The lines of a file that another version lacks."""


class Clues(NamedTuple):
    """What speaks for or against a line."""

    score: float
    """The logarithm of Ochiai's measure, for the line, its best branch, or a condition that asks for it."""
    best_beside: float
    """The highest such in its function."""
    passing: float
    """The share of the passing cases that run it."""
    in_finding: float
    """Whether the finding's own case runs it."""
    before_crash: float
    """Whether it leads up to the line that raised, in the same function."""
    cuts_off: float
    """How much of its function never runs, because the branch that it guards always leaves."""
    choices: float
    """The logarithm of how many operators and small constants it has, each of which could be another."""
    on_topic: float
    """How much its function speaks of resources and placement."""
    charges: float
    """Whether it adds to a resource or takes from one. Every case runs a wrong sum, so scores miss it."""
    only_checks: float
    """Whether it, or its whole function, only tests what other code has done."""


WEIGHTS = Clues(
    score=4.1,
    best_beside=6.4,
    passing=-3.6,
    in_finding=2.7,
    before_crash=2.9,
    cuts_off=4.1,
    choices=1.6,
    on_topic=4.2,
    charges=0.9,
    only_checks=-2.6,
)
"""Fitted by benchmarks/suspect_weights.py."""


def rank(
    failing: Sequence[Lines],
    passing: Sequence[Lines],
    sources: Sources,
    changes: Changes | None = None,
    crash: str = "",
) -> list[Suspect]:
    """The first failing run is the finding's own. `crash` is the message, if the system crashed."""
    scores, clues = weigh_up(failing, passing, sources, crash)
    changed = {file: changes(sources[file]) if changes else set() for file in {file for file, _ in clues}}

    def order(place: Place) -> tuple[bool, bool, float, float]:
        """Of equal lines that lead up to a crash, the last is the likeliest."""
        file, line = place
        raised = crash.endswith(f" {sources[file].path.name}:{line})")
        weight = sum(map(mul, WEIGHTS, clues[place]))
        return line in changed[file], raised, weight, line * clues[place].before_crash

    orders = {it: order(it) for it in sorted(clues, key=order, reverse=True)[:MOST]}
    for file, line in orders:  # An exit only does as it is told, so its condition comes just before it.
        guard = file, sources[file].guards.get(line, 0)
        if guard in orders and _LEAVES.match(sources[file].code.get(line, "")):
            orders[guard] = max(orders[guard], orders[guard][:2] + orders[file, line][2:])
    return [
        Suspect(str(it.path), line, it.lines.get(line, "").strip(), line in changed[file], scores[file, line])
        for file, line in sorted(sorted(orders), key=orders.__getitem__, reverse=True)
        for it in [sources[file]]
    ]


def weigh_up(
    failing: Sequence[Lines], passing: Sequence[Lines], sources: Sources, crash: str
) -> tuple[dict[Place, float], dict[Place, Clues]]:
    """The score and the clues of each line that could hold the fault."""
    in_failing, in_passing = (
        Counter(sign for ran in runs for sign in _signs(ran, sources)) for runs in (failing, passing)
    )
    scores = defaultdict[Place, float](float)
    for (file, line, ran), count in in_failing.items():
        score = count / sqrt(len(failing) * (count + in_passing[file, line, ran]))
        for each in filter(None, [ran and line, sources[file].guards.get(line)]):
            scores[file, each] = max(scores[file, each], score)  # A branch lends its score to its condition.
    lent = scores | _lent_to_helpers(scores, sources)
    raised = re.search(r" ([^ ]+):(\d+)\)$", crash)

    @cache
    def about_function(file: str, head: int) -> tuple[float, float, bool, Counter[int]]:
        source = sources[file]
        lines = source.functions.get(head, [head])
        texts = [source.code.get(it, "") for it in lines]
        live = {it for it in lines if in_failing[file, it, True] or in_passing[file, it, True]}
        return (
            max(lent.get((file, it), 0) for it in lines),
            min(1, 4 * sum(bool(_TOPIC.search(it)) for it in texts) / len(texts)),
            any("assert " in it for it in texts) and not any(map(_HAS_EFFECT.search, texts)),
            Counter(_cut_off(source, lines, live)),
        )

    def clues(file: str, line: int) -> Clues:
        source = sources[file]
        text, function = source.code.get(line, ""), source.functions.get(line, [line])
        if _CHOICE.search(text):
            text = source.unwrapped[line]
        if _TOPIC.search(text):
            text = _SUM_BY_METHOD.sub(" += ", text)
        best, on_topic, only_checks, cut_off = about_function(file, function[0])
        return Clues(
            score=log(lent[file, line]),
            best_beside=log(best),
            passing=in_passing[file, line, True] / max(1, len(passing)),
            in_finding=line in failing[0].get(file, ()),
            before_crash=bool(
                raised and raised[1] == source.path.name and line <= int(raised[2]) <= function[-1]
            ),
            cuts_off=sqrt(cut_off[line] / len(function)),
            choices=log(0.1 + len(_CHOICE.findall(text))),
            on_topic=on_topic,
            charges=bool(_CHARGES.search(text) and _TOPIC.search(text)),
            only_checks=only_checks or bool(_CHECKS.match(text)),
        )

    return scores, {it: clues(*it) for it in sorted(scores) if sources[it[0]].acts(it[1])}


def _lent_to_helpers(scores: dict[Place, float], sources: Sources) -> dict[Place, float]:
    """A function that only computes an answer runs alike whatever that is. Its caller's branch tells more."""
    results = defaultdict[str, list[Place]](list)
    for file, line in scores:
        if name := sources[file].results.get(line):
            results[name].append((file, line))
    unambiguous = {
        name: places
        for name, places in results.items()
        if len({(file, sources[file].functions[line][0]) for file, line in places}) == 1
    }
    lent: dict[Place, float] = {}
    for (file, line), score in scores.items():
        for name in sources[file].asks(line):
            lent |= {it: max(score, lent.get(it, scores[it])) for it in unambiguous.get(name, ())}
    return lent


def _signs(ran: Lines, sources: Sources) -> Iterator[tuple[str, int, bool]]:
    """Each line that ran, with True. Each first line of a branch that was passed by, with False."""
    for file, counts in ran.items():
        yield from ((file, line, True) for line in counts)
        for guard, body in sources[file].bodies.items():
            if counts.get(guard, 0) > counts.get(body, 0):
                yield file, body, False


def _cut_off(source: SourceFile, function: list[int], live: set[int]) -> Iterator[int]:
    """For each line that never ran and that follows an exit which did, the condition of that exit."""
    guard = None
    for line in filter(source.acts, function):
        if line in live:
            guard = source.guards.get(line) if _LEAVES.match(source.code.get(line, "")) else None
        elif guard:
            yield guard
