"""What each node carries. It is worked out again only for the nodes that a step has changed."""

from itertools import compress, filterfalse
from operator import is_not
from typing import Final, TypeAlias

from mypy_extensions import mypyc_attr

from fitlaws.core.dialect import Dialect
from fitlaws.domains.cluster.arithmetic import (
    Sum,
    as_held,
    devices_for,
    exclusion,
    is_share,
    offered,
    overload,
)
from fitlaws.domains.cluster.choices import ZERO_REQUEST
from fitlaws.domains.cluster.ratios import Ratio
from fitlaws_models import Node, Task
from fitlaws_models.events import Placement
from fitlaws_models.resources import Reservation, Resources

Places: TypeAlias = dict[str, Placement]
_FEW: Final = 16
"""With more tasks or nodes than this, it pays to sift them in other ways."""


def _without(names: list[str], known: set[str]) -> list[str]:
    if not known:
        return names
    if len(names) > _FEW:
        return list(filterfalse(known.__contains__, names))
    return [it for it in names if it not in known]


def newly_placed(old: Places, new: Places) -> list[str]:
    """The tasks whose placement is new or has changed in any way."""
    if len(new) > _FEW:
        new = dict(compress(new.items(), map(is_not, new.values(), map(old.get, new))))
    return [name for name, it in new.items() if name not in old or (old[name] is not it and old[name] != it)]


def holding(task: Task, wanted: Reservation, place: Placement) -> Resources:
    """What a task takes from its node: the ids that it was given, and the numbers that it reserved."""
    if not (given := place.assignment) or given == wanted:
        return wanted
    return {
        kind: as_held(task, kind, ids) if isinstance(ids := given.get(kind), (list, tuple)) else it
        for kind, it in wanted.items()
    }


@mypyc_attr(acyclic=True, free_list_len=1)
class Load:
    """A node with some holdings."""

    def __init__(self, node: Node, held: list[Resources], dialect: Dialect) -> None:
        self.node, self.sum, self._dialect = node, Sum(held), dialect
        self.names: list[str] = []
        """Whose holdings they are, for those that `add` has added."""
        self.without_room: set[str] = set()
        """The waiting tasks that are known not to fit beside these."""
        self.with_room: set[str] = set()
        self._offered: Resources | None = None
        self._left: dict[str, Ratio] = {}
        """Of each kind that some task has asked for since the last change."""

    def add(self, name: str, holding: Resources) -> None:
        self.names.append(name)
        self.sum.add(holding)
        self.with_room.clear()
        self._left.clear()

    def describe(self, node: Node) -> None:
        self.node, self._offered = node, None
        self.without_room.clear()
        self.with_room.clear()
        self._left.clear()

    def offered(self) -> Resources:
        if self._offered is None:
            self._offered = offered(self.node)
        return self._offered

    def takes(self, task: Task, wanted: Reservation) -> bool:
        """Is there enough for the task, and may it be on the node?"""
        if not self.has_enough(task, wanted):
            return False
        node, dialect = self.node, self._dialect
        return not (exclusion(node, task, dialect) or overload(node, [*self.sum.holdings, {}], dialect))

    def has_enough(self, task: Task, wanted: Reservation) -> bool:
        assert isinstance(wanted, dict)
        node, held, dialect, capacity = self.node, self.sum.holdings, self._dialect, self.offered()
        for kind, count in wanted.items():
            if (left := self._left.get(kind)) is None:
                left = self._left[kind] = self.sum.left(capacity, kind, dialect)
            have = capacity.get(kind)
            if isinstance(have, (list, tuple)) and have and is_share(task, kind):
                if not devices_for(node, task, kind, held):
                    return False
            elif left.compare(count) < 0 or (
                have is None and not count and dialect[ZERO_REQUEST] == "listed"
            ):
                return False
        return True


@mypyc_attr(acyclic=True, free_list_len=1)
class Loads:
    def __init__(self, tasks: dict[str, Task], demands: dict[str, Reservation], dialect: Dialect) -> None:
        self._tasks, self._demands, self._dialect = tasks, demands, dialect
        self._loads: dict[str, Load] = {}
        self.nowhere: set[str] = set()
        """The waiting tasks that are known to fit on no node."""
        self._too_large: set[frozenset[tuple[str, object]]] = set()
        """The demands that are known to be more than any node has left."""

    def of(self, node: Node, running: Places) -> Load:
        load = self._loads.get(name := node.id)
        if load is None:
            load = self._loads[name] = Load(node, [], self._dialect)
            for task, place in running.items():
                if place.node == name:
                    self._put(load, task, place)
        elif load.node is not node:
            load.describe(node)
        return load

    def fitting(
        self, names: list[str], nodes: dict[str, Node], running: Places, every: bool
    ) -> list[tuple[str, Node]]:
        """Pairs of a waiting task and a node with room for it: `every` one, or the first."""
        found: list[tuple[str, Node]] = []
        if not (wanting := _without(names, self.nowhere)):
            return found
        if len(nodes) > _FEW:
            self.nowhere.update([it for it in wanting if self._is_too_large(it, nodes, running)])
            if not (wanting := _without(wanting, self.nowhere)):
                return found
        for node in nodes.values():
            load = self.of(node, running)
            for name in _without(wanting, load.without_room):
                if name not in load.with_room and not load.takes(self._tasks[name], self._demands[name]):
                    load.without_room.add(name)
                    continue
                load.with_room.add(name)
                found.append((name, node))
                if not every:
                    return found
        if not found:
            self.nowhere.update(wanting)
        return found

    def _is_too_large(self, name: str, nodes: dict[str, Node], running: Places) -> bool:
        """Many tasks of a large cluster have one size, and the nodes are asked only about the first."""
        task, wanted = self._tasks[name], self._demands[name]
        if task.device_memory or wanted is not task.reservation:
            return False  # The amounts alone do not say whether it wants a share of a device.
        if (size := frozenset(wanted.items())) not in self._too_large:
            for node in nodes.values():
                if self.of(node, running).has_enough(task, wanted):
                    return False
            self._too_large.add(size)
        return True

    def add(self, task: str, place: Placement) -> None:
        """What had no room before a start has none after it."""
        if (load := self._loads.get(place.node)) and task in self._tasks:  # A law reports one that is not.
            self._put(load, task, place)

    def _put(self, load: Load, task: str, place: Placement) -> None:
        load.add(task, holding(self._tasks[task], self._demands[task], place))

    def forget(self, node: str) -> None:
        self._loads.pop(node, None)
        self.reconsider()

    def clear(self) -> None:
        self._loads.clear()
        self.reconsider()

    def reconsider(self) -> None:
        """Some node may have more room than it had."""
        self.nowhere.clear()
        self._too_large.clear()
