"""Sets of cases small enough to try whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations, product
from typing import Any

from attrs import frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Case
from fitlaws.domains import OPERATIONS
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import sendable

_OPTIONS = 6


@frozen
class Scope:
    op: str
    name: str
    """What it holds, in words."""
    drafts: Callable[[], Iterable[Case]]

    def cases(self, judge: Judge) -> Iterator[Case]:
        return sendable(judge, OPERATIONS[self.op], self.drafts())


def scopes(op: str, dialect: Dialect) -> list[Scope]:
    """An operation's scopes, the smallest first."""
    listed = [Scope(op, name, drafts) for each, name, drafts in _LISTED if each == op]
    name = f"every generated case within 2 choices of the simplest, each among its first {_OPTIONS} options"
    return [*listed, Scope(op, name, partial(_near_simplest, op, dialect, 2))]


class _Simplest(Source):
    """Takes the simplest option of every choice but those in `departures`, which are by position."""

    def __init__(self, departures: dict[int, int]) -> None:
        self._departures = departures
        self.limits: list[int] = []

    def below(self, limit: int) -> int:
        self.limits.append(limit)
        return self._departures.get(len(self.limits) - 1, 0)

    def chance(self, probability: float) -> bool:
        return bool(self.below(2)) if 0 < probability < 1 else probability >= 1


def _near_simplest(op: str, dialect: Dialect, most: int) -> Iterator[Case]:
    level: list[dict[int, int]] = [{}]
    while level:
        plans, level = level, []
        for departures in plans:
            source = _Simplest(departures)
            yield OPERATIONS[op].generate(source, dialect)
            if len(departures) < most:
                for position in range(max(departures, default=-1) + 1, len(source.limits)):
                    options = range(1, min(source.limits[position], _OPTIONS))
                    level += [{**departures, position: option} for option in options]


def _subsets(ids: str) -> list[list[str]]:
    return [list(some) for count in range(len(ids) + 1) for some in combinations(ids, count)]


def _maps(**kinds: Iterable[Any]) -> Iterator[dict[str, Any]]:
    """Every map in which each kind is absent or has one of its amounts."""
    for amounts in product(*([None, *each] for each in kinds.values())):
        yield {kind: amount for kind, amount in zip(kinds, amounts, strict=True) if amount is not None}


def _questions(**kinds: Iterable[Any]) -> Iterator[Case]:
    for want, available in product(_maps(**kinds), repeat=2):
        if want:
            yield {"op": "has_resource", "want": want, "available": available}


def _nodes_with_tasks(kind: str, capacities: Iterable[Any], holdings: Iterable[Any]) -> Iterator[Case]:
    options = list(product(("running", "finished"), holdings))
    for count in (1, 2, 3):
        for chosen, resources in product(product(options, repeat=count), _maps(**{kind: capacities})):
            ids = [it for state, held in chosen if state == "running" and type(held) is list for it in held]
            if len(ids) == len(set(ids)):
                tasks = [
                    {"id": f"t{number}", "state": state, "assignment": {kind: held}}
                    for number, (state, held) in enumerate(chosen, 1)
                ]
                yield {"op": "enforce", "node": {"id": "n1", "resources": resources}, "tasks": tasks}


def _histories(kind: str, capacities: list[Any], length: int) -> Iterator[Case]:
    nodes = [{"event": "node", "node": {"id": "n1", "resources": {kind: it}}} for it in capacities]

    def longer(events: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
        tasks = [event["task"]["id"] for event in events if event["event"] == "submit"]
        ended = [event["task"] for event in events if event["event"] == "finish"]
        for amount in (1, 2):
            task = {"id": f"t{len(tasks) + 1}", "reservation": {kind: amount}}
            yield [*events, {"event": "submit", "task": task}]
        if tasks:
            finishes = [{"event": "finish", "task": name} for name in tasks if name not in ended]
            yield from ([*events, event] for event in (*finishes, *nodes, {"event": "restart"}))

    level = [[node] for node in nodes]
    for _ in range(length):
        level = [each for events in level for each in longer(events)]
        yield from ({"op": "history", "events": events} for events in level)


_EVENTS = "up to 4 events (submit 1 or 2, finish, node update, restart)"
_LISTED: tuple[tuple[str, str, Callable[[], Iterable[Case]]], ...] = (
    (
        "has_resource",
        "one kind: absent, 0 to 4, or any of the ids A, B, C",
        partial(_questions, gpu=[*range(5), *_subsets("ABC")]),
    ),
    (
        "has_resource",
        "two kinds: one absent or 0 to 3, the other absent or any of the ids A, B",
        partial(_questions, vram=range(4), gpu=_subsets("AB")),
    ),
    (
        "enforce",
        "up to 3 tasks, running or finished, that hold 0 to 3 of a kind of which the node has up to 4",
        partial(_nodes_with_tasks, "vram", range(5), range(4)),
    ),
    (
        "enforce",
        "up to 3 tasks, running or finished, that hold A, B, C or both A and B, on a node with any of those",
        partial(_nodes_with_tasks, "gpu", _subsets("ABC"), [["A"], ["B"], ["C"], ["A", "B"]]),
    ),
    ("history", f"a node with 1 to 3 of a kind, then {_EVENTS}", partial(_histories, "vram", [1, 2, 3], 4)),
    (
        "history",
        f"a node with the ids A, B or both, then {_EVENTS}",
        partial(_histories, "gpu", _subsets("AB")[1:], 4),
    ),
)
