"""The cluster as it might be, for laws that ask what would fit if some tasks came or went."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import product

from attrs import frozen

from fitlaws.domains.cluster.arithmetic import LISTED, devices_for, ids_in, is_share, left_over, offered
from fitlaws.domains.cluster.state import State
from fitlaws_models import Node
from fitlaws_models.events import Placement
from fitlaws_models.resources import Amount, Resources


@frozen
class Layout:
    now: State
    places: Mapping[str, Placement]

    def without(self, names: Collection[str]) -> Layout:
        return Layout(self.now, {name: it for name, it in self.places.items() if name not in names})

    def on(self, node: Node) -> list[str]:
        return [name for name, place in self.places.items() if place.node == node.id]

    def held_on(self, node: Node) -> list[Resources]:
        return [self.now.holding(name, self.places[name]) for name in self.on(node)]

    def admits(self, name: str, node: Node) -> bool:
        """Must the task be able to start there?"""
        return self.now.has_room(node, name, self.held_on(node)) and not self.now.withheld(name, self.places)

    def with_task(self, name: str, node: Node) -> Iterator[Layout]:
        """Each way in which the task could start there, but for a choice among devices that nobody uses."""
        if self.admits(name, node):
            wanted = self.now.demands[name]
            for amounts in product(*(self._choices(name, node, kind) for kind in wanted)):
                place = Placement(node.id, dict(zip(wanted, amounts, strict=True)))
                yield Layout(self.now, {**self.places, name: place})

    def _choices(self, name: str, node: Node, kind: str) -> list[Amount]:
        task, count, held = self.now.tasks[name], self.now.demands[name][kind], self.held_on(node)
        if not isinstance(node.resources.get(kind), LISTED):
            return [count]
        unused = ids_in(left_over(offered(node), held), kind)
        if is_share(task, kind):
            return [[it] for it in devices_for(node, task, kind, held) if it not in unused[1:]]
        return [unused[: int(count)]]
