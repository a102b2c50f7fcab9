"""Faults in how quotas are checked and kept."""

from collections.abc import Iterable

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws_models import Queue, Scheduler, Task
from fitlaws_models.resources import Count, Reservation

_FAMILY = "quotas"


@mutant("quota-ignores-the-request", "any task were admitted while its queue is below its limit", _FAMILY)
class QuotaIgnoresTheRequest(Scheduler):
    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        return kind not in queue.limit or self.usage(queue, kind) < queue.limit[kind]


@mutant("quota-exact-fit-refused", "a queue could not reach its limit", _FAMILY)
class QuotaExactFitRefused(Scheduler):
    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        return kind not in queue.limit or self.usage(queue, kind) + count < queue.limit[kind]


@mutant("zero-limit-is-unlimited", "a limit of zero were no limit", _FAMILY)
class ZeroLimitIsUnlimited(Scheduler):
    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        return queue.limit.get(kind) == 0 or super().permits(queue, kind, count)


@mutant("unlisted-limit-is-zero", "a limit allowed nothing of the kinds that it does not list", _FAMILY)
class UnlistedLimitIsZero(Scheduler):
    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        return (kind in queue.limit or not queue.limit) and super().permits(queue, kind, count)


@mutant("guarantee-is-the-limit", "a queue could not borrow beyond its guarantee", _FAMILY)
class GuaranteeIsTheLimit(Scheduler):
    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        return super().permits(evolve(queue, limit={**queue.limit, **queue.guarantee}), kind, count)


@mutant("parent-limit-ignored", "only a task's own queue limited it", _FAMILY)
class ParentLimitIgnored(Scheduler):
    def permits(self, queue: Queue, kind: str, count: Count) -> bool:
        is_parent = any(it.parent == queue.id for it in self.queues.values())
        return is_parent or super().permits(queue, kind, count)


@mutant("parent-usage-ignored", "each queue had its parent's limit to itself", _FAMILY)
class ParentUsageIgnored(Scheduler):
    def admits(self, task: Task, more: Reservation) -> bool:
        path = self.path(task)
        as_own = [evolve(path[0], limit=it.limit) for it in path]
        return all(self.permits(it, kind, count) for it in as_own for kind, count in more.items() if count)


@mutant(
    "quota-of-one-kind", "only the first kind that a task asks for were checked against its quota", _FAMILY
)
class QuotaOfOneKind(Scheduler):
    def admits(self, task: Task, more: Reservation) -> bool:
        return super().admits(task, dict(list(more.items())[:1]))


@mutant("quota-never-returned", "a queue never got back what its tasks held", _FAMILY)
class QuotaNeverReturned(Scheduler):
    def refund(self, task: Task) -> None:
        pass


@mutant(
    "quota-returned-to-the-leaf", "quota came back to a task's own queue, but not to those above", _FAMILY
)
class QuotaReturnedToTheLeaf(Scheduler):
    def refund(self, task: Task) -> None:
        self.add_usage(self.path(task)[:1], self.demand(task), -1)


@mutant("eviction-keeps-quota", "an evicted task still counted against its queue", _FAMILY)
class EvictionKeepsQuota(Scheduler):
    def evict(self, task: Task) -> None:
        super().evict(task)
        self.charge(task)


@mutant("withdrawal-refunds-quota", "withdrawing a waiting task gave its queue what it never took", _FAMILY)
class WithdrawalRefundsQuota(Scheduler):
    def finish(self, task_id: str) -> None:
        if self.tasks[task_id].state == "pending":
            self.refund(self.tasks[task_id])
        super().finish(task_id)


@mutant("restart-forgets-quota", "a restart forgot what each queue uses", _FAMILY)
class RestartForgetsQuota(Scheduler):
    def restart(self) -> None:
        super().restart()
        self.used = {}


@mutant("quota-change-resets-usage", "a change of quotas forgot what each queue uses", _FAMILY)
class QuotaChangeResetsUsage(Scheduler):
    def set_queues(self, queues: Iterable[Queue]) -> None:
        super().set_queues(queues)
        self.used = {}


@mutant("removed-limit-lingers", "a limit stayed in force after it was removed", _FAMILY)
class RemovedLimitLingers(Scheduler):
    def set_queues(self, queues: Iterable[Queue]) -> None:
        old = {name: queue.limit for name, queue in self.queues.items()}
        super().set_queues([evolve(it, limit={**old.get(it.id, {}), **it.limit}) for it in queues])


@mutant("resize-misses-the-quota", "a task could grow beyond its queue's limit", _FAMILY)
class ResizeMissesTheQuota(Scheduler):
    def resize(self, task_id: str, reservation: Reservation) -> None:
        queues = self.queues
        self.queues = {name: evolve(queue, limit={}) for name, queue in queues.items()}
        super().resize(task_id, reservation)
        self.queues = queues
