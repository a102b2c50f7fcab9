"""Faults in how devices are shared."""

from fractions import Fraction

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws_models import Node, Scheduler, Task
from fitlaws_models.resources import Count, Resources, ids_of

_FAMILY = "shared devices"


@mutant("shares-pooled", "shares were counted against the sum of a node's devices", _FAMILY)
class SharesPooled(Scheduler):
    def devices_for(self, node: Node, kind: str, part: Count) -> list[str]:
        ids = ids_of(self.consume(node.resources, node.unhealthy).get(kind))
        loads = {device: self.load(node, kind, device) for device in ids}
        return sorted(ids, key=loads.__getitem__) if sum(loads.values()) + part <= len(ids) else []


@mutant("share-takes-a-device", "a share took its whole device", _FAMILY)
class ShareTakesADevice(Scheduler):
    def has_room_on(self, load: Count, part: Count) -> bool:
        return not load and part <= 1


@mutant("share-exact-fit-refused", "shares could not fill a device exactly", _FAMILY)
class ShareExactFitRefused(Scheduler):
    def has_room_on(self, load: Count, part: Count) -> bool:
        return load + part < 1


@mutant("shares-rounded-down", "a share of memory were rounded down to hundredths of its device", _FAMILY)
class SharesRoundedDown(Scheduler):
    def part(self, memory: Count, whole: Count) -> Count:
        return Fraction(100 * memory // whole, 100)


@mutant("shares-on-the-first-device", "only a node's first device were tried for a share", _FAMILY)
class SharesOnTheFirstDevice(Scheduler):
    def devices_for(self, node: Node, kind: str, part: Count) -> list[str]:
        first = ids_of(self.consume(node.resources, node.unhealthy).get(kind))[:1]
        return [device for device in super().devices_for(node, kind, part) if device in first]


@mutant("share-spills-over", "a share that fits no device were spread over two", _FAMILY)
class ShareSpillsOver(Scheduler):
    def offer(self, node: Node, task: Task) -> Resources | None:
        if (assignment := super().offer(node, task)) is not None:
            return assignment
        for kind, part in self.shares(node, task).items():
            others = {other: count for other, count in task.reservation.items() if other != kind}
            rest = super().offer(node, evolve(task, reservation=others))
            if rest is not None and len(devices := self.devices_for(node, kind, Fraction(part) / 2)) > 1:
                return {**rest, kind: devices[:2]}
        return None


@mutant("share-joins-a-whole-holder", "a device that is held whole were empty for shares", _FAMILY)
class ShareJoinsAWholeHolder(Scheduler):
    def load(self, node: Node, kind: str, device: str) -> Count:
        return sum(self.shares(node, task).get(kind, 0) for task in self.holders(node, kind, device))


@mutant("first-share-frees-the-device", "a device were free once any one of its shares has ended", _FAMILY)
class FirstShareFreesTheDevice(Scheduler):
    def is_last_holder(self, task: Task, node: Node, kind: str, device: str) -> bool:
        return device not in ids_of(self.free[node.id].get(kind))


@mutant("shared-device-stays-shared", "a device that was once shared could not be had whole again", _FAMILY)
class SharedDeviceStaysShared(Scheduler):
    def is_last_holder(self, task: Task, node: Node, kind: str, device: str) -> bool:
        return False


@mutant("share-never-returned", "a share that has ended still counted on its device", _FAMILY)
class ShareNeverReturned(Scheduler):
    def load(self, node: Node, kind: str, device: str) -> Count:
        ended = [it for it in self.tasks.values() if it.state == "finished" and it.node == node.id]
        kept = (
            self.shares(node, it).get(kind, 0) for it in ended if device in ids_of(it.assignment.get(kind))
        )
        return super().load(node, kind, device) + sum(kept)


@mutant("restart-forgets-shares", "a restart forgot how much of each device is shared", _FAMILY)
class RestartForgetsShares(Scheduler):
    forgotten: frozenset[str] = frozenset()

    def restart(self) -> None:
        super().restart()
        self.forgotten = frozenset(name for name, it in self.tasks.items() if self.holds_resources(it))

    def load(self, node: Node, kind: str, device: str) -> Count:
        lost = (it for it in self.holders(node, kind, device) if it.id in self.forgotten)
        return super().load(node, kind, device) - sum(self.shares(node, it).get(kind, 0) for it in lost)
