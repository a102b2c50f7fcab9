"""Devices that several tasks share: each takes a fraction of one device, or some of its memory."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from attrs import evolve

from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Node, Task
from fitlaws_models.resources import Amount, Count, Resources, ids_of


class Sharing(Allocator):
    """A share's assignment names its device. `free` lists only the devices that nobody uses."""

    def shares(self, node: Node, task: Task) -> dict[str, Count]:
        """For each kind that the task would share on the node, the part of one device that it takes."""
        parts: dict[str, Count] = {}
        for kind, count in task.reservation.items():
            if kind in task.device_memory and kind in node.device_memory:
                parts[kind] = self.part(task.device_memory[kind], node.device_memory[kind])
            elif 0 < count < 1 and ids_of(node.resources.get(kind)):
                parts[kind] = count
        return parts

    def part(self, memory: Count, whole: Count) -> Count:
        return Fraction(memory) / whole

    def select(self, have: Amount | None, count: Count) -> Amount | None:
        return super().select(have, ceil(count) if ids_of(have) else count)

    def offer(self, node: Node, task: Task) -> Resources | None:
        if not (shares := self.shares(node, task)):
            return super().offer(node, task)
        rest = {kind: count for kind, count in task.reservation.items() if kind not in shares}
        if (assignment := super().offer(node, evolve(task, reservation=rest))) is None:
            return None
        devices = {kind: self.devices_for(node, kind, part)[:1] for kind, part in shares.items()}
        return {**assignment, **devices} if all(devices.values()) else None

    def devices_for(self, node: Node, kind: str, part: Count) -> list[str]:
        """The devices with room for a share. Any order is right."""
        healthy = ids_of(self.consume(node.resources, node.unhealthy).get(kind))
        return [device for device in healthy if self.has_room_on(self.load(node, kind, device), part)]

    def has_room_on(self, load: Count, part: Count) -> bool:
        return load + part <= 1

    def load(self, node: Node, kind: str, device: str) -> Count:
        """The part of a device that is in use."""
        return sum(self.shares(node, task).get(kind, 1) for task in self.holders(node, kind, device))

    def holders(self, node: Node, kind: str, device: str) -> list[Task]:
        return [task for task in self.tasks_on(node.id) if device in ids_of(task.assignment.get(kind))]

    def release(self, task: Task) -> None:
        """A device is free once its last holder has gone."""
        assert task.node is not None
        node, given_back = self.nodes[task.node], dict(task.assignment)
        for kind in self.shares(node, task):
            devices = ids_of(given_back.get(kind))
            given_back[kind] = [it for it in devices if self.is_last_holder(task, node, kind, it)]
        super().release(evolve(task, assignment=given_back))

    def is_last_holder(self, task: Task, node: Node, kind: str, device: str) -> bool:
        return all(holder.id == task.id for holder in self.holders(node, kind, device))

    def enforce(self, node: Node, tasks: Sequence[Task]) -> list[str]:
        """Each device of a shared kind counts as a kind of its own, of which the node has 1."""
        shared = {kind for task in tasks for kind in self.shares(node, task)}

        def by_device(resources: Resources, parts: dict[str, Count]) -> Resources:
            devices = {
                repr((kind, it)): parts.get(kind, 1) for kind in shared for it in ids_of(resources.get(kind))
            }
            return {kind: it for kind, it in resources.items() if kind not in shared} | devices

        if shared:
            tasks = [evolve(it, assignment=by_device(it.assignment, self.shares(node, it))) for it in tasks]
            node = evolve(node, resources=by_device(node.resources, {}))
        return super().enforce(node, tasks)
