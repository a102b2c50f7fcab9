"""Where a feature joins in. Each hook is a list of functions, and a decorator that adds one to it.

They run in the order in which `features/__init__.py` imports their modules. Laws, mutants, traits and dialect
choices go to the registry instead, and a new kind of event to `state.applies`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from fitlaws.core.dialect import Dialect
from fitlaws_models import Node, Task
from fitlaws_models.events import Observation
from fitlaws_models.resources import Reservation, Resources

if TYPE_CHECKING:
    from fitlaws.domains.cluster.cases import ClusterCase, Enforce
    from fitlaws.domains.cluster.contents import Contents
    from fitlaws.domains.cluster.history.generate import HistoryBuilder
    from fitlaws.domains.cluster.nodes import NodeExtra
    from fitlaws.domains.cluster.options import CaseOptions
    from fitlaws.domains.cluster.state import State

T = TypeVar("T")
Mover: TypeAlias = Callable[["HistoryBuilder"], list[Callable[[], None]]]
Misfit: TypeAlias = tuple[str, object]
"""A symptom, and what is wrong: `str` gives that in words."""


class Hook(list[T]):
    def __call__(self, function: T) -> T:
        self.append(function)
        return function


class Moves:
    """As a `Hook`, but one that is added by `only_if` is not even asked in other dialects."""

    def __init__(self) -> None:
        self._hooks: list[tuple[Callable[[Dialect], object], Mover]] = []
        self.under = lru_cache(maxsize=64)(lambda it: [hook for applies, hook in self._hooks if applies(it)])

    def __call__(self, function: Mover) -> Mover:
        return self.only_if(lambda dialect: True)(function)

    def only_if(self, applies: Callable[[Dialect], object]) -> Callable[[Mover], Mover]:
        def add(function: Mover) -> Mover:
            self._hooks.append((applies, function))
            self.under.cache_clear()
            return function

        return add


# What the laws must allow for.

usable: Hook[Callable[[Node, Resources], Resources]] = Hook()
"""Takes from a node's resources what no task may hold."""
offered: Hook[Callable[[Node, Resources], Resources]] = Hook()
"""Takes from those what a task may keep, but not be given."""
demand: Hook[Callable[[Task], Reservation | None]] = Hook()
"""What a task reserves, if not simply its reservation."""
overloads: Hook[Callable[[Node, list[Resources]], Misfit | None]] = Hook()
"""Why a node cannot carry tasks with these holdings, although it has the resources."""
excludes: Hook[Callable[[Node, Task, Dialect], Misfit | None]] = Hook()
"""Why a task may not be on a node, however empty. The words follow "the node"."""
keeps_waiting: Hook[Callable[[State, Node, Task], object]] = Hook()
"""Whether a task may wait although this node could carry it."""
justifies_eviction: Hook[Callable[[State, Task], object]] = Hook()
"""Whether a task that has just left its place was right to."""
withholds: Hook[Callable[[State, Task, Reservation, Collection[str]], object]] = Hook()
"""Whether a task may be denied these amounts beside these other tasks, whichever node has room."""
delays: Hook[Callable[[State, str], object]] = Hook()
"""Whether a task may wait although it could start alone."""
displaces: Hook[Callable[[State, str], object]] = Hook()
"""Whether a task that has just left its place may have made room for another. Further laws judge that."""
room_notes: Hook[Callable[[State, Task], Iterable[str]]] = Hook()
"""Why nothing else keeps a task waiting, in words that follow "and"."""
observes: Hook[Callable[[State, Observation], None]] = Hook()
"""Takes in what an observation says beyond which tasks run and wait, once the history is not simple."""
reference_rules: Hook[Callable[[Dialect | None], Iterable[type]]] = Hook()
"""Subclasses of the reference's classes that it needs, given the dialect of the system that it plays."""

# Generating cases.

node_extras: Hook[type[NodeExtra]] = Hook()
enforce_cases: Hook[Callable[[CaseOptions, Enforce], Enforce]] = Hook()
"""May add the feature to a generated case."""
moves = Moves()
"""Decides whether a history uses the feature, and gives its moves. One that is listed twice is likelier."""

# Reading, describing and shrinking cases.

node_amounts: list[str] = []
"""The further fields of a node that map kinds to amounts."""
validates_node: Hook[Callable[[Node], Node]] = Hook()
validates_task: Hook[Callable[[Task], object]] = Hook()
validates_history: Hook[Callable[[Contents], object]] = Hook()
validates_dialect: Hook[Callable[[Dialect, str], object]] = Hook()
"""These four raise `Invalid`. The last is told the operation too."""
outside: Hook[Callable[[Contents, Dialect], str | None]] = Hook()
"""What a case has that the dialect does not allow."""
traits: Hook[Callable[[Contents], Iterable[str]]] = Hook()
node_notes: Hook[Callable[[Node], Iterable[str]]] = Hook()
shrinks: Hook[Callable[[Contents], Iterable[ClusterCase]]] = Hook()
"""Simpler cases. Leaving out an optional field of nodes is tried without asking."""
without_feature: Hook[Callable[[Contents], ClusterCase | None]] = Hook()
"""The history without a feature whose laws stand in for basic ones. If that fails too, it is to blame."""
stand_ins: Hook[Callable[[Contents], Iterable[ClusterCase]]] = Hook()
"""Histories that reach the same state without a feature. One that shows the same symptom is to blame."""
otherwise_disturbed: Hook[Callable[[Contents], Iterable[ClusterCase]]] = Hook()


def requires(trait: str, allowed: Callable[[Dialect], object], what: str) -> None:
    """A case with this trait is sent only if the dialect allows it."""
    outside(lambda contents, dialect: what if not allowed(dialect) and trait in contents.traits else None)
