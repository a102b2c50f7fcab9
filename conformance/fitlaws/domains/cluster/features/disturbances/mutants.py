"""Faults that show only when a history is disturbed."""

from collections.abc import Sequence

from attrs import evolve

from fitlaws.core.registry import mutant
from fitlaws_models import Node, Task, events
from fitlaws_models.disturbances import Bursts, Calls, Endings, News, Outside
from fitlaws_models.disturbances.news import Report


@mutant("batch-charges-twice", "a task that came in a batch were charged twice", "bursts")
class BatchChargesTwice(Bursts):
    def take_batch(self, batch: Sequence[events.Event]) -> None:
        super().take_batch(batch)
        self.schedule()
        for task in (self.tasks[it.id] for event in batch for it in event.submitted):
            if task.node is not None and self.holds_resources(task):
                self.free[task.node] = self.consume(self.free[task.node], task.assignment)


@mutant("batch-shares-one-view", "all tasks of a batch were checked against the same free amounts", "bursts")
class BatchSharesOneView(Bursts):
    def take_batch(self, batch: Sequence[events.Event]) -> None:
        super().take_batch(batch)
        free = dict(self.free)
        for task in (self.tasks[it.id] for event in batch for it in event.submitted):
            if task.state == "pending":
                self.place(task)
                self.free = dict(free)
        self.restart()


@mutant("batch-drops-withdrawals", "a task that ended in the batch that brought it lived on", "bursts")
class BatchDropsWithdrawals(Bursts):
    def take_batch(self, batch: Sequence[events.Event]) -> None:
        new = {it.id for event in batch for it in event.submitted}
        super().take_batch(
            [it for it in batch if not (isinstance(it, events.FinishEvent) and it.task in new)]
        )


@mutant("batch-keeps-the-first-update", "of a node's updates in one batch, only the first counted", "bursts")
class BatchKeepsTheFirstUpdate(Bursts):
    def take_batch(self, batch: Sequence[events.Event]) -> None:
        seen: set[str] = set()
        for event in batch:
            if not (isinstance(event, events.NodeEvent) and event.node.id in seen & self.nodes.keys()):
                self.apply(event)
            seen.update([event.node.id] if isinstance(event, events.NodeEvent) else [])


@mutant("batch-wakes-once", "a batch let only one waiting task be tried", "bursts")
class BatchWakesOnce(Bursts):
    rushed = False

    def take_batch(self, batch: Sequence[events.Event]) -> None:
        super().take_batch(batch)
        self.rushed = True

    def schedule(self) -> None:
        if not self.rushed:
            super().schedule()
        elif waiting := self.waiting():
            self.place(waiting[0])
        self.rushed = False


@mutant("cancel-frees-at-once", "a cancelled task's room were free before it had stopped", "endings")
class CancelFreesAtOnce(Endings):
    def cancel(self, task: Task) -> None:
        if self.holds_resources(task) and task.id not in self.stopping:
            super().release(task)
        super().cancel(task)

    def release(self, task: Task) -> None:
        if task.id not in self.stopping:
            super().release(task)


@mutant("cancel-forgets-the-task", "a cancelled task were gone before it had stopped", "endings")
class CancelForgetsTheTask(Endings):
    def cancel(self, task: Task) -> None:
        self.finish(task.id)


@mutant(
    "cancelled-task-leaks", "a task that was cancelled as it ran never gave its resources back", "endings"
)
class CancelledTaskLeaks(Endings):
    def release(self, task: Task) -> None:
        if task.id not in self.stopping:
            super().release(task)


@mutant("cancel-misses-the-queue", "a waiting task could not be cancelled", "endings")
class CancelMissesTheQueue(Endings):
    def cancel(self, task: Task) -> None:
        if self.holds_resources(task):
            super().cancel(task)


@mutant("late-cancel-releases-again", "cancelling a task that had ended freed its room again", "endings")
class LateCancelReleasesAgain(Endings):
    def cancel(self, task: Task) -> None:
        if task.state == "finished" and task.node in self.nodes:
            self.release(task)
        super().cancel(task)


@mutant("failed-task-leaks", "a task that failed never gave its resources back", "endings")
class FailedTaskLeaks(Endings):
    def fail(self, task: Task) -> None:
        self.tasks[task.id] = evolve(task, state="failed")


@mutant("failure-releases-twice", "a task that failed gave its resources back twice", "endings")
class FailureReleasesTwice(Endings):
    def fail(self, task: Task) -> None:
        if self.holds_resources(task):
            self.release(task)
        super().fail(task)


@mutant("failed-call-stays-charged", "a task stayed charged after the call to start it had failed", "calls")
class FailedCallStaysCharged(Calls):
    def call_failed(self, task: Task) -> None:
        self.evict(task)


@mutant("failed-call-undone-twice", "a failed call were rolled back twice", "calls")
class FailedCallUndoneTwice(Calls):
    def call_failed(self, task: Task) -> None:
        self.release(task)
        super().call_failed(task)


@mutant("failed-call-never-retried", "a task were not tried again after a failed call", "calls")
class FailedCallNeverRetried(Calls):
    given_up: tuple[str, ...] = ()

    def call_failed(self, task: Task) -> None:
        super().call_failed(task)
        self.given_up += (task.id,)

    def waiting(self) -> list[Task]:
        return [it for it in super().waiting() if it.id not in self.given_up]


@mutant("lost-reply-frees-the-room", "a task's room were freed though its call had taken effect", "calls")
class LostReplyFreesTheRoom(Calls):
    def reply_lost(self, task: Task) -> None:
        self.release(task)


@mutant("lost-reply-charges-twice", "a call that was repeated after a lost reply charged twice", "calls")
class LostReplyChargesTwice(Calls):
    def reply_lost(self, task: Task) -> None:
        self.start(task, self.nodes[task.node or ""], task.assignment)


@mutant("slow-call-outlives-its-claim", "a task held no room while the call to start it hung", "calls")
class SlowCallOutlivesItsClaim(Calls):
    def call_hangs(self, task: Task) -> None:
        super().call_hangs(task)
        self.release(task)

    def call_completed(self, task: Task) -> None:
        self.restart()


@mutant("slow-call-charges-again", "a task were charged again when its slow call completed", "calls")
class SlowCallChargesAgain(Calls):
    def call_completed(self, task: Task) -> None:
        if self.holds_resources(task):
            self.start(task, self.nodes[task.node or ""], task.assignment)


@mutant("slow-call-revives-the-task", "a slow call started a task that had ended meanwhile", "calls")
class SlowCallRevivesTheTask(Calls):
    def call_completed(self, task: Task) -> None:
        if task.state == "finished" and task.node in self.nodes:
            self.start(task, self.nodes[task.node], task.assignment)


@mutant("crash-loses-the-task", "a task had left the stored queue before its start was recorded", "calls")
class CrashLosesTheTask(Calls):
    def crash(self, task: Task) -> None:
        super().crash(task)
        self.finish(task.id)


@mutant("crash-keeps-the-claim", "a claim were stored before its start, and outlived a crash", "calls")
class CrashKeepsTheClaim(Calls):
    def crash(self, task: Task) -> None:
        super().crash(task)
        self.free[task.node or ""] = self.consume(self.free[task.node or ""], task.assignment)


@mutant("repeated-end-releases-again", "the news of an end freed the room each time that it came", "news")
class RepeatedEndReleasesAgain(News):
    def hear(self, number: int, report: Report) -> None:
        again = isinstance(report, events.FinishEvent) and not self.is_fresh(number, report)
        if again and isinstance(report, events.FinishEvent) and self.tasks[report.task].node in self.nodes:
            self.release(self.tasks[report.task])
        super().hear(number, report)


@mutant("old-news-wins", "a report that was overtaken replaced the newer one", "news")
class OldNewsWins(News):
    def is_fresh(self, number: int, report: Report) -> bool:
        return True


@mutant("one-counter-for-all-news", "a report were ignored after a newer one about something else", "news")
class OneCounterForAllNews(News):
    def is_fresh(self, number: int, report: Report) -> bool:
        return number > max(self.heard.values(), default=0)


@mutant("late-end-ignored", "the late news of an end were ignored", "news")
class LateEndIgnored(News):
    def hear(self, number: int, report: Report) -> None:
        if self.trouble == "late-news" and isinstance(report, events.FinishEvent):
            self.tasks[report.task] = evolve(self.tasks[report.task], state="finished")
        super().hear(number, report)


@mutant("relist-keeps-the-charge", "a task that was missing from a new list stayed charged", "news")
class RelistKeepsTheCharge(News):
    def relist(self, differences: Sequence[Report]) -> None:
        for name in (it.task for it in differences if isinstance(it, events.FinishEvent)):
            self.tasks[name] = evolve(self.tasks[name], state="finished")
        super().relist(differences)


@mutant("relist-misses-changes", "a new list added nodes, and changed none", "news")
class RelistMissesChanges(News):
    def relist(self, differences: Sequence[Report]) -> None:
        known = [it for it in differences if isinstance(it, events.NodeEvent) and it.node.id in self.nodes]
        super().relist([it for it in differences if it not in known])


@mutant("any-worker-is-believed", "any worker's report could end a task", "news")
class AnyWorkerIsBelieved(News):
    def misreported(self, task: Task) -> None:
        self.finish(task.id)


@mutant("stray-report-frees-the-room", "another worker's report freed a task's room", "news")
class StrayReportFreesTheRoom(News):
    def misreported(self, task: Task) -> None:
        self.release(task)


@mutant("bound-task-not-charged", "a task that arrived bound were not charged", "outside work")
class BoundTaskNotCharged(Outside):
    def adopt(self, task: Task, node: Node) -> None:
        free = self.free[node.id]
        super().adopt(task, node)
        self.free[node.id] = free


@mutant(
    "early-bound-task-forgotten", "a node that joins forgot the tasks that came before it", "outside work"
)
class EarlyBoundTaskForgotten(Outside):
    def apply(self, event: events.Event) -> None:
        joins = isinstance(event, events.NodeEvent) and event.node.id not in self.nodes
        super().apply(event)
        if joins and isinstance(event, events.NodeEvent) and event.node.id in self.nodes:
            self.free[event.node.id] = self.capacity(event.node)


@mutant("bound-task-placed-anew", "a task that arrived bound were placed like any other", "outside work")
class BoundTaskPlacedAnew(Outside):
    def adopt(self, task: Task, node: Node) -> None:
        pass


@mutant("pin-ignored", "a pinned task could run on any node", "outside work")
class PinIgnored(Outside):
    def submit(self, task: Task) -> None:
        self.pinned.pop(task.id, None)
        super().submit(task)


@mutant("pinned-task-unchecked", "a pinned task started whether or not it fit", "outside work")
class PinnedTaskUnchecked(Outside):
    def submit(self, task: Task) -> None:
        super().submit(task)
        if node := self.nodes.get(self.pinned.get(task.id, "")):
            self.start(task, node, self.claim(self.demand(task), self.capacity(node)) or self.demand(task))
