"""What each node carries. It is worked out again only for the nodes that a step has changed."""

from collections.abc import Mapping
from itertools import filterfalse

from fitlaws.domains.cluster.arithmetic import LISTED, Room, as_held
from fitlaws_models import Node, Task
from fitlaws_models.events import Placement
from fitlaws_models.resources import Reservation, Resources

Places = Mapping[str, Placement]


def newly_placed(old: Places, new: Places) -> list[str]:
    """The tasks whose placement is new or has changed in any way."""
    return [*dict(filterfalse(old.items().__contains__, new.items()))]


def holding(task: Task, wanted: Reservation, place: Placement) -> Resources:
    """What a task takes from its node: the ids that it was given, and the numbers that it reserved."""
    if not (given := place.assignment) or given == wanted:
        return wanted
    return {
        kind: as_held(task, kind, ids) if isinstance(ids := given.get(kind), LISTED) else it
        for kind, it in wanted.items()
    }


class Load:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.held: dict[str, Resources] = {}
        """By task."""
        self.without_room: set[str] = set()
        """The waiting tasks that are known not to fit beside these."""
        self.room: Room | None = None
        """Beside these, once some task has been tried."""


class Loads:
    def __init__(self, tasks: Mapping[str, Task], demands: Mapping[str, Reservation]) -> None:
        self._tasks, self._demands = tasks, demands
        self._loads: dict[str, Load] = {}
        self.nowhere: set[str] = set()
        """The waiting tasks that are known to fit on no node."""

    def of(self, node: Node, running: Places) -> Load:
        load = self._loads.get(name := node.id)
        if load is None:
            load = self._loads[name] = Load(node)
            for task, place in running.items():
                if place.node == name:
                    load.held[task] = holding(self._tasks[task], self._demands[task], place)
        elif load.node is not node:
            load.node, load.without_room, load.room = node, set(), None
        return load

    def add(self, task: str, place: Placement) -> None:
        """What had no room before a start has none after it."""
        if (load := self._loads.get(place.node)) and task in self._tasks:  # A law reports one that is not.
            load.held[task], load.room = holding(self._tasks[task], self._demands[task], place), None

    def forget(self, node: str) -> None:
        self._loads.pop(node, None)
        self.nowhere.clear()

    def clear(self) -> None:
        self._loads.clear()
        self.nowhere.clear()
