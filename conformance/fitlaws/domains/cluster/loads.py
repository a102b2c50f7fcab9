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
        self.answers: dict[str, bool] = {}
        """Whether it takes each waiting task that it was asked about since the last change."""
        self._offered: Resources | None = None
        self._left: dict[str, Ratio] = {}
        """Of each kind that some task has asked for since the last change."""

    def add(self, name: str, holding: Resources) -> None:
        self.names.append(name)
        self.sum.add(holding)
        self._changed()

    def describe(self, node: Node) -> None:
        self.node, self._offered = node, None
        self._changed()

    def _changed(self) -> None:
        if self.answers or self._left:
            self.answers, self._left = {}, {}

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
        node, held, dialect, capacity = self.node, self.sum.holdings, self._dialect, self.offered()
        assert isinstance(wanted, dict)
        assert isinstance(capacity, dict)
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
    """It shares the dicts with its owner, who tells it of each start, and of each change that makes room."""

    def __init__(
        self,
        nodes: dict[str, Node],
        tasks: dict[str, Task],
        demands: dict[str, Reservation],
        dialect: Dialect,
    ) -> None:
        self._nodes, self._tasks, self._demands, self._dialect = nodes, tasks, demands, dialect
        self._loads: dict[str, Load] = {}
        self._last: Load | None = None
        self._nowhere: set[str] = set()
        """The waiting tasks that are known to fit on no node, unless on one of `_roomier`."""
        self._roomier: dict[str, None] = {}
        self._too_large: set[frozenset[tuple[str, object]]] = set()
        """The demands that are known to be more than any node has left."""

    def of(self, node: Node, running: Places) -> Load:
        if (load := self._last) is not None and load.node is node:
            return load
        if (load := self._loads.get(name := node.id)) is None:
            load = self._loads[name] = Load(node, [], self._dialect)
            for task, place in running.items():
                if place.node == name:
                    self._put(load, task, place)
        elif load.node is not node:
            load.describe(node)
        self._last = load
        return load

    def hopeful(self, pending: list[str], running: Places) -> list[str]:
        """The waiting tasks that may fit somewhere."""
        if self._roomier:
            stuck = [it for it in pending if it in self._nowhere]
            for home in self._roomier:
                if stuck and (node := self._nodes.get(home)) is not None:
                    load = self.of(node, running)
                    stuck = [it for it in stuck if not self._takes(load, it)]
            self._nowhere, self._roomier = set(stuck), {}
        if not (nowhere := self._nowhere):
            return pending
        if len(pending) > _FEW:
            return list(filterfalse(nowhere.__contains__, pending))
        return [it for it in pending if it not in nowhere]

    def nodes_for(self, name: str, running: Places) -> list[Node]:
        """Those that have room for a waiting task."""
        if len(self._nodes) > _FEW and self._is_too_large(name, running):
            found = []
        else:
            found = [it for it in self._nodes.values() if self._takes(self.of(it, running), name)]
        if not found:
            self._nowhere.add(name)
        return found

    def _takes(self, load: Load, name: str) -> bool:
        if (answer := load.answers.get(name)) is None:
            answer = load.answers[name] = load.takes(self._tasks[name], self._demands[name])
        return answer

    def _is_too_large(self, name: str, running: Places) -> bool:
        """Many tasks of a large cluster have one size. If no node has that much, they are asked only once."""
        task, wanted = self._tasks[name], self._demands[name]
        if task.device_memory or wanted is not task.reservation:
            return False  # The amounts alone do not say whether it wants a share of a device.
        if (size := frozenset(wanted.items())) not in self._too_large:
            for node in self._nodes.values():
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
        if node in self._loads:
            del self._loads[node]
        self._last = None
        self.reconsider(node)

    def clear(self) -> None:
        self._loads, self._last, self._nowhere, self._too_large = {}, None, set(), set()

    def reconsider(self, node: str) -> None:
        """It may have more room than it had."""
        if self._nowhere:
            self._roomier[node] = None
        if self._too_large:
            self._too_large = set()
