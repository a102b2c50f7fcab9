"""Faults in a scheduler's ledger: in what it claims, and in what it gives back."""

from __future__ import annotations

import math
from fractions import Fraction

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws.domains.cluster.mutants.arithmetic import wrapped
from fitlaws_models import Allocator, Node, Task
from fitlaws_models.resources import Amount, Count, Reservation, Resources, count_of, ids_of


def _numbers(resources: Resources) -> dict[str, Count]:
    return {kind: it for kind, it in resources.items() if not isinstance(it, (list, tuple))}


@mutant("release-lost", "a finished task's resources were never given back", "ledger drift")
class ReleaseLost(Allocator):
    def release(self, task: Task) -> None:
        pass


@mutant("released-twice", "a task that is reported finished twice were released twice", "ledger drift")
class ReleasedTwice(Allocator):
    def finish(self, task_id: str) -> None:
        task = self.tasks[task_id]
        if task.state == "finished" and task.node in self.free:
            self.release(task)
        super().finish(task_id)


@mutant("second-finish-crashes", "a task were deleted when it ends, and then looked up", "ledger drift")
class SecondFinishCrashes(Allocator):
    def finish(self, task_id: str) -> None:
        super().finish(task_id)
        del self.tasks[task_id]


@mutant("waiting-task-released", "withdrawing a waiting task gave back what it never had", "ledger drift")
class WaitingTaskReleased(Allocator):
    def finish(self, task_id: str) -> None:
        task = self.tasks[task_id]
        for name in list(self.free)[:1] if task.state == "pending" else ():
            numbers = _numbers(self.nodes[name].resources)
            back = {kind: count for kind, count in self.demand(task).items() if kind in numbers}
            self.free[name] = self.reclaim(self.free[name], back)
        super().finish(task_id)


@mutant("first-kind-released", "only a task's first kind were given back", "ledger drift")
class FirstKindReleased(Allocator):
    def release(self, task: Task) -> None:
        super().release(evolve(task, assignment=dict(list(task.assignment.items())[:1])))


@mutant("release-frees-the-node", "one release freed the whole node", "ledger drift")
class ReleaseFreesTheNode(Allocator):
    def release(self, task: Task) -> None:
        assert task.node is not None
        self.free[task.node] = self.capacity(self.nodes[task.node])


@mutant("release-overwrites", "a release replaced the free amount rather than adding to it", "ledger drift")
class ReleaseOverwrites(Allocator):
    def plus(self, have: Amount | None, held: Amount) -> Amount:
        return held


@mutant("released-in-claim-order", "the oldest claim were released, whichever task ended", "ledger drift")
class ReleasedInClaimOrder(Allocator):
    def release(self, task: Task) -> None:
        assert task.node is not None
        super().release(self.tasks_on(task.node)[0])


@mutant("claim-not-recorded", "starting a task left the free amounts as they were", "ledger drift")
class ClaimNotRecorded(Allocator):
    def start(self, task: Task, node: Node, assignment: Resources) -> None:
        free = self.free[node.id]
        super().start(task, node, assignment)
        self.free[node.id] = free

    def release(self, task: Task) -> None:
        pass


@mutant("exhausted-kind-lost", "a kind that ran out could not be given back", "absent and zero")
class ExhaustedKindLost(Allocator):
    def reclaim(self, available: Resources, assignment: Resources) -> Resources:
        return super().reclaim(available, {kind: it for kind, it in assignment.items() if kind in available})


@mutant("zero-takes-every-device", "asking for zero devices gave a task all of them", "absent and zero")
class ZeroTakesEveryDevice(Allocator):
    def select(self, have: Amount | None, count: Count) -> Amount | None:
        return have if count == 0 and ids_of(have) else super().select(have, count)


@mutant("zero-means-one", "a request for zero were taken as unset, with a default of one", "absent and zero")
class ZeroMeansOne(Allocator):
    def claim(self, reservation: Reservation, available: Resources) -> Resources | None:
        return super().claim({kind: count or 1 for kind, count in reservation.items()}, available)


@mutant("full-node-is-unlimited", "a kind that ran out had no limit", "absent and zero")
class FullNodeIsUnlimited(Allocator):
    def usable(self, node: Node) -> Resources:
        return {**_numbers(self.capacity(node)), **super().usable(node)}


@mutant("ledger-in-floats", "free amounts were kept in floats", "overflow and rounding")
class LedgerInFloats(Allocator):
    def usable(self, node: Node) -> Resources:
        free = dict(super().usable(node))
        for kind, capacity in _numbers(self.capacity(node)).items():
            left = float(capacity)
            for task in self.tasks_on(node.id):
                left -= float(count_of(task.assignment.get(kind)))
            free[kind] = Fraction(repr(max(left, 0.0)))
        return free


@mutant("claims-rounded-up", "a claim were rounded up, and its release not", "overflow and rounding")
class ClaimsRoundedUp(Allocator):
    def start(self, task: Task, node: Node, assignment: Resources) -> None:
        super().start(task, node, assignment)
        excess = {kind: math.ceil(count) - count for kind, count in _numbers(assignment).items()}
        self.free[node.id] = self.consume(self.free[node.id], excess)


@mutant("claims-rounded-down", "a claim were rounded down to hundredths", "overflow and rounding")
class ClaimsRoundedDown(Allocator):
    def start(self, task: Task, node: Node, assignment: Resources) -> None:
        super().start(task, node, assignment)
        rest = {kind: count % Fraction(1, 100) for kind, count in _numbers(assignment).items()}
        self.free[node.id] = self.reclaim(self.free[node.id], rest)


@mutant("release-in-32-bits", "a release passed through 32 bits", "overflow and rounding")
class ReleaseIn32Bits(Allocator):
    def plus(self, have: Amount | None, held: Amount) -> Amount:
        return super().plus(have, held if isinstance(held, (list, tuple)) else max(wrapped(held, 32), 0))


@mutant("used-plus-request-wraps", "used + requested were summed in 64 bits", "overflow and rounding")
class UsedPlusRequestWraps(Allocator):
    def offer(self, node: Node, task: Task) -> Resources | None:
        demand = self.demand(task)
        for kind in demand.keys() & _numbers(node.resources).keys():
            used = sum(count_of(other.assignment.get(kind)) for other in self.tasks_on(node.id))
            if used + demand[kind] >= 2**63:
                rest = {key: count for key, count in demand.items() if key != kind}
                offer = super().offer(node, evolve(task, reservation=rest, parts=()))
                return None if offer is None else {**offer, kind: demand[kind]}
        return super().offer(node, task)


@mutant("devices-picked-by-position", "the next device were picked by how many are in use", "device identity")
class DevicesPickedByPosition(Allocator):
    def usable(self, node: Node) -> Resources:
        free = dict(super().usable(node))
        for kind, have in self.consume(node.resources, node.unhealthy).items():
            if ids_of(free.get(kind)):
                free[kind] = ids_of(have)[-len(ids_of(free[kind])) :]
        return free


@mutant(
    "one-device-for-any-count", "a task were given one device however many it asked for", "device identity"
)
class OneDeviceForAnyCount(Allocator):
    def select(self, have: Amount | None, count: Count) -> Amount | None:
        share = super().select(have, count)
        return ids_of(share)[:1] if ids_of(share) else share


@mutant("device-ids-are-global", "equal ids on two nodes were one device", "device identity")
class DeviceIdsAreGlobal(Allocator):
    def usable(self, node: Node) -> Resources:
        free = super().usable(node)
        for task in filter(self.holds_resources, self.tasks.values()):
            free = self.consume(free, {kind: ids_of(held) for kind, held in task.assignment.items()})
        return free
