"""A node that changes over a history."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import ClassVar

from mypy_extensions import mypyc_attr

from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import hooks, makers
from fitlaws.domains.cluster.choices import MAX_DEVICES
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws_models import Node


@mypyc_attr(allow_interpreted_subclasses=True)
class NodeExtra:
    """A feature's part of one generated node."""

    trait: ClassVar[str]
    odds: ClassVar[float]

    def __init__(self, plan: NodePlan) -> None:
        self.plan, self.source = plan, plan.options.source
        self.begin()

    @staticmethod
    def allowed(dialect: Dialect, named: bool) -> object:
        """`named` says whether the case has devices."""
        raise NotImplementedError

    def begin(self) -> None:
        self.change()

    def change(self) -> None:
        raise NotImplementedError

    def withheld(self, kind: Kind) -> int:
        """How many of the kind's steps or devices a new task cannot have."""
        return 0

    def fields(self) -> Data:
        """Those that it gives the node now."""
        raise NotImplementedError


@lru_cache(maxsize=128)
def _allowed(dialect: Dialect, named: bool) -> list[tuple[type[NodeExtra], str, float]]:
    return [(it, it.trait, it.odds) for it in hooks.node_extras if it.allowed(dialect, named)]


def choose_extras(options: CaseOptions) -> list[type[NodeExtra]]:
    """The optional features of nodes that a case uses."""
    allowed = _allowed(options.dialect, options.named)
    return [extra for extra, trait, odds in allowed if options.source.feature(trait, odds)]


class NodePlan:
    """A node's present description. Discrete capacities are kept in steps."""

    def __init__(self, options: CaseOptions, name: str, extras: list[type[NodeExtra]]) -> None:
        self.id, self.options = name, options
        self._source = options.source
        self.have: dict[Kind, int | list[str]] = {}
        for kind in options.kinds:
            if options.is_absent(kind, 0.3):
                continue
            if options.is_zero(kind, 0.3, of_node=True):
                self.have[kind] = [] if kind.named else 0
            else:
                self.have[kind] = self._fresh(kind, kind.named)
                self._trim(kind)
        self.extras = [extra(self) for extra in extras]

    def _fresh(self, kind: Kind, named: bool) -> int | list[str]:
        most = 8 if self.options.everyday else 4
        return kind.some_ids(self._source.between(1, self._source.size(most))) if named else kind.steps()

    def _trim(self, kind: Kind) -> None:
        """Drop those of a kind's devices that take the node over the dialect's limit."""
        most, have = self.options.dialect[MAX_DEVICES], self.have.get(kind)
        if most and isinstance(have, list):
            others = sum(len(it) for it in self.have.values() if isinstance(it, list)) - len(have)
            # A kind that has no devices yet, and must have one, needs room too.
            others += sum(it.least for it in self.options.kinds if it.named and it not in self.have)
            del have[most - others :]

    def usable(self, kind: Kind) -> int:
        """How many steps or devices the node has for new tasks."""
        have = self.have.get(kind, 0)
        count = len(have) if isinstance(have, list) else have
        for extra in self.extras:
            count -= extra.withheld(kind)
        return count

    def change(self, in_use: Callable[[Kind], int]) -> None:
        """Change one thing. `in_use` guesses how much of a kind is held."""
        if which := self._source.below(len(self.extras) + 1):
            sorted(self.extras, key=attrgetter("trait"))[which - 1].change()
        else:
            kind = self._source.pick(self.options.kinds)
            self._change_kind(kind, in_use(kind))
            self._trim(kind)

    def _change_kind(self, kind: Kind, in_use: int) -> None:
        source, options = self._source, self.options
        have = self.have.get(kind)
        if have is None:
            self.have[kind] = self._fresh(kind, kind.named)
        elif options.is_absent(kind, 0.5):
            del self.have[kind]
        elif options.is_zero(kind, 0.5, of_node=True):
            self.have[kind] = [] if isinstance(have, list) else 0
        elif kind.may_change_type and source.chance(0.6):
            self.have[kind] = self._fresh(kind, named=not isinstance(have, list))
        elif isinstance(have, list):
            kept = [each for each in have if not source.chance(0.35)]
            new = [each for each in kind.ids[: len(have) + 2] if each not in have]
            ids = kept + source.sample(new, source.between(0 if kept else 1, 1))
            self.have[kind] = source.sample(ids, kind.bounded(len(ids)))
        elif source.chance(0.4):
            self.have[kind] = min(kind.above(have), kind.largest)
        else:
            self.have[kind] = kind.bounded(kind.near(in_use) if source.chance(0.6) else kind.up_to(have))

    def node(self) -> Node:
        resources: Data = {}
        for kind, have in self.have.items():
            resources[kind.name] = have.copy() if isinstance(have, list) else kind.amount(have)
        node = makers.node(self.id, resources)
        for extra in self.extras:
            makers.fill(node, extra.fields())
        return node
