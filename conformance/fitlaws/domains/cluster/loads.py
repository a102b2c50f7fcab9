"""What each node carries. It is worked out again only for the nodes that a step has changed."""

from collections.abc import Callable, Mapping
from itertools import filterfalse

from attrs import define

from fitlaws_models import Node
from fitlaws_models.events import Placement
from fitlaws_models.resources import Resources

Places = Mapping[str, Placement]


def newly_placed(old: Places, new: Places) -> list[str]:
    """The tasks whose placement is new or has changed in any way."""
    return [*dict(filterfalse(old.items().__contains__, new.items()))]


@define
class Load:
    node: Node
    held: dict[str, Resources]
    """By task."""
    without_room: set[str]
    """The waiting tasks that are known not to fit beside these."""


class Loads:
    def __init__(self, holding: Callable[[str, Placement], Resources]) -> None:
        self._holding = holding
        self._loads: dict[str, Load] = {}
        self.nowhere: set[str] = set()
        """The waiting tasks that are known to fit on no node."""

    def of(self, node: Node, running: Places) -> Load:
        load = self._loads.get(name := node.id)
        if load is None:
            held = {task: self._holding(task, it) for task, it in running.items() if it.node == name}
            load = self._loads[name] = Load(node, held, set())
        elif load.node is not node:
            load.node, load.without_room = node, set()
        return load

    def add(self, task: str, place: Placement) -> None:
        """What had no room before a start has none after it."""
        if load := self._loads.get(place.node):
            load.held[task] = self._holding(task, place)

    def forget(self, node: str) -> None:
        self._loads.pop(node, None)
        self.nowhere.clear()

    def clear(self) -> None:
        self._loads.clear()
        self.nowhere.clear()
