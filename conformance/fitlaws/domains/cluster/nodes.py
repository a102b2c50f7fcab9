"""A node that changes over a history."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fitlaws.domains.cluster.options import CaseOptions, Kind

_ORDER = ("id", "resources", "labels", "availability", "reserved", "max_tasks", "unhealthy")


class NodePlan:
    """A node's present description. Discrete capacities are kept in steps."""

    @staticmethod
    def extras(options: CaseOptions) -> frozenset[str]:
        """The optional features of nodes that a case uses."""
        dialect = options.dialect
        offered = (
            ("reserved-share", dialect.reserved, 0.15),
            ("task-limit", dialect.max_tasks, 0.15),
            ("unhealthy", dialect.health and options.named, 0.3),
            ("constraints", dialect.labels, 0.2),
            ("inactive-node", bool(dialect.availability), 0.15),
        )
        return frozenset(name for name, has, odds in offered if has and options.source.feature(name, odds))

    def __init__(self, options: CaseOptions, name: str, extras: frozenset[str]) -> None:
        self.id = name
        self._options = options
        self._source = source = options.source
        self._extras = extras
        self._have: dict[Kind, int | list[str]] = {}
        self._reserved: dict[Kind, int] = {}
        self._unhealthy: dict[Kind, list[str]] = {}
        for kind in options.kinds:
            if options.absent_kind and source.chance(0.3):
                continue
            if options.zero_capacity and source.chance(0.3):
                self._have[kind] = [] if kind.named else 0
            else:
                self._have[kind] = self._fresh(kind, kind.named)
                self._trim(kind)
        self._set_aside("reserved-share")
        self._max_tasks = source.between(1, 3) if "task-limit" in extras else None
        self._set_aside("unhealthy")
        self.labels = options.labels() if "constraints" in extras else {}
        self._availability = "active"
        if "inactive-node" in extras and source.chance(0.25):
            self._availability = source.pick(options.dialect.availability)

    def _fresh(self, kind: Kind, named: bool) -> int | list[str]:
        return kind.some_ids(self._source.between(1, self._source.size(4))) if named else kind.steps()

    def _trim(self, kind: Kind) -> None:
        """Drop those of a kind's devices that take the node over the dialect's limit."""
        most, have = self._options.dialect.max_devices, self._have.get(kind)
        if most and isinstance(have, list):
            others = sum(len(it) for it in self._have.values() if isinstance(it, list)) - len(have)
            del have[most - others :]

    def _set_aside(self, what: str) -> None:
        source = self._source
        for kind, have in self._have.items() if what in self._extras else ():
            if isinstance(have, list):
                if what == "unhealthy":
                    self._unhealthy[kind] = [each for each in have if source.chance(0.35)]
            elif what == "reserved-share" and have:
                self._reserved[kind] = 1 + source.below(max(1, have // 2))

    def usable(self, kind: Kind) -> int:
        """How many steps, or healthy devices, the node has for tasks."""
        have = self._have.get(kind, 0)
        if isinstance(have, list):
            return sum(each not in self._unhealthy.get(kind, ()) for each in have)
        return max(0, have - self._reserved.get(kind, 0))

    def change(self, in_use: Callable[[Kind], int]) -> None:
        """Change one thing. `in_use` guesses how much of a kind is held."""
        source, options = self._source, self._options
        what = source.pick(["resources", *sorted(self._extras)])
        if what == "constraints":
            self.labels = options.labels()
        elif what == "inactive-node":
            states = ("active", *options.dialect.availability)
            self._availability = source.pick([state for state in states if state != self._availability])
        elif what == "task-limit":
            self._max_tasks = source.between(1, 3)
        elif what == "resources":
            kind = source.pick(options.kinds)
            self._change_kind(kind, in_use(kind))
            self._trim(kind)
        else:
            self._set_aside(what)

    def _change_kind(self, kind: Kind, in_use: int) -> None:
        source, options = self._source, self._options
        have = self._have.get(kind)
        if have is None:
            self._have[kind] = self._fresh(kind, kind.named)
        elif options.absent_kind and source.chance(0.5):
            del self._have[kind]
        elif options.zero_capacity and source.chance(0.5):
            self._have[kind] = [] if isinstance(have, list) else 0
        elif kind.may_change_type and source.chance(0.6):
            self._have[kind] = self._fresh(kind, named=not isinstance(have, list))
        elif isinstance(have, list):
            kept = [each for each in have if not source.chance(0.35)]
            new = [each for each in kind.ids[: len(have) + 2] if each not in have]
            ids = kept + source.sample(new, source.between(0 if kept else 1, 1))
            self._have[kind] = source.sample(ids, len(ids))
        elif source.chance(0.4):
            self._have[kind] = min(kind.above(have), kind.largest)
        else:
            self._have[kind] = kind.near(in_use) if source.chance(0.6) else kind.up_to(have)

    def node(self) -> dict[str, Any]:
        resources: dict[str, Any] = {}
        node: dict[str, Any] = {"id": self.id, "resources": resources}
        for kind, have in self._have.items():
            if isinstance(have, list):
                resources[kind.name] = list(have)
                if unhealthy := [each for each in self._unhealthy.get(kind, ()) if each in have]:
                    node.setdefault("unhealthy", {})[kind.name] = unhealthy
            else:
                resources[kind.name] = kind.amount(have)
                if reserved := min(self._reserved.get(kind, 0), have):
                    node.setdefault("reserved", {})[kind.name] = kind.amount(reserved)
        if self.labels:
            node["labels"] = dict(self.labels)
        if self._availability != "active":
            node["availability"] = self._availability
        if self._max_tasks is not None:
            node["max_tasks"] = self._max_tasks
        return {key: node[key] for key in _ORDER if key in node}
