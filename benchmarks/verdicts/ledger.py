"""One node's usage counters and device pools."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from math import floor
from typing import Any

from .model import Amount, Counts, Node, Resources, Task
from .rules import Rules

Mix = Callable[[list[Any]], None]
"""Reorders equally good options in place."""


class Ledger:
    def __init__(self, node: Node, rules: Rules) -> None:
        self.node = node
        self.rules = rules
        self.faults = rules.faults
        self.used: defaultdict[str, Amount] = defaultdict(int)
        self.taken: defaultdict[str, set[str]] = defaultdict(set)
        self.slots = 0

    def allocatable(self, kind: str) -> Amount:
        capacity = self.node.resources.get(kind, 0)
        if isinstance(capacity, list):
            return 0
        if "capacity-rounded" in self.faults:
            capacity = Fraction(round(capacity * 100), 100)
        if "reserves-only-built-ins" in self.faults and kind not in ("cpu", "memory"):
            return capacity
        reserved = self.node.reserved.get(kind, 0)
        return capacity - (int(reserved) if "reserved-share-truncated" in self.faults else reserved)

    def has_room(self, kind: str, amount: Amount) -> bool:
        if kind == "cpu" and "cpu-unchecked" in self.faults:
            return True
        if kind == "memory" and "memory-unchecked" in self.faults:
            return True
        if "free-amount-floored" in self.faults:
            return not amount or self.rules.enough(amount, floor(self.allocatable(kind) - self.used[kind]))
        return not amount or self.rules.enough(self.used[kind] + amount, self.allocatable(kind))

    def has_slot(self) -> bool:
        limit = self.node.max_tasks
        return limit is None or self.slots < limit

    def devices(self, kind: str) -> list[str]:
        ids = self.node.resources.get(kind)
        return ids if isinstance(ids, list) else []

    def offer(self, reservation: Counts, mix: Mix) -> Resources | None:
        """What a new task would be given here, or None if there is no room for it."""
        if "empty-task-needs-no-slot" in self.faults and not any(reservation.values()):
            return {}
        if not self.has_slot():
            return None
        assignment: Resources = {}
        for kind, count in reservation.items():
            if not count:
                continue
            if self.devices(kind):
                if (picked := self._pick(kind, count, mix)) is None:
                    return self._refuse(assignment)
                assignment[kind] = picked
                if "devices-end-the-offer" in self.faults:
                    break
            elif self.has_room(kind, count):
                assignment[kind] = count
            else:
                return self._refuse(assignment)
        return assignment

    def _refuse(self, partial: Resources) -> Resources | None:
        if "failed-offer-stays-charged" in self.faults:
            for kind, held in partial.items():
                self.charge(kind, held)
        return None

    def _pick(self, kind: str, count: Amount, mix: Mix) -> list[str] | None:
        ids, taken, unhealthy = self.devices(kind), self.taken[kind], self.node.unhealthy.get(kind, [])
        if "health-lookup-crashes" in self.faults and self.node.unhealthy:
            unhealthy = self.node.unhealthy[kind]
        if "first-unhealthy-only" in self.faults:
            unhealthy = unhealthy[:1]
        free = [it for it in ids if it not in taken and it not in unhealthy]
        left = len(free)
        if "held-unhealthy-counted-twice" in self.faults:
            left = len(ids) - len(taken) - len(unhealthy)
        if "one-free-device-suffices" in self.faults and free:
            count = min(count, len(free))
        if count > left or count != int(count):
            return None
        mix(free)
        return free[: int(count)]

    def can_hold(self, kind: str, held: Amount | list[str]) -> bool:
        """Whether something that a task already has is here, and is nobody else's."""
        if not isinstance(held, list):
            return self.has_room(kind, held)
        return self.rules.all_there(held, self.devices(kind)) and self.taken[kind].isdisjoint(held)

    def charge(self, kind: str, held: Amount | list[str]) -> None:
        if not isinstance(held, list):
            self.used[kind] += held
        elif "claim-replaces-devices" in self.faults:
            self.taken[kind] = set(held)
        else:
            self.taken[kind].update(held)

    def claim(self, task: Task) -> None:
        self.slots += 1
        for kind, held in task.assignment.items():
            self.charge(kind, held)

    def release(self, task: Task) -> None:
        if "empty-task-keeps-its-slot" in self.faults and not task.assignment:
            return
        self.slots -= 1
        for kind, held in task.assignment.items():
            if "dropped-kind-crashes-release" in self.faults:
                _ = self.node.resources[kind]
            if isinstance(held, list):
                self._free(kind, held)
            else:
                self.used[kind] -= int(held) if "release-truncated" in self.faults else held
                if "small-usage-zeroed" in self.faults and self.used[kind] <= 1:
                    self.used[kind] = 0

    def _free(self, kind: str, ids: list[str]) -> None:
        if "release-clears-device-pool" in self.faults:
            ids = list(self.taken[kind])
        if "one-device-freed" in self.faults:
            ids = ids[:1]
        if "vanished-device-stays-taken" in self.faults:
            ids = [it for it in ids if it in self.devices(kind)]
        self.taken[kind].difference_update(ids)
