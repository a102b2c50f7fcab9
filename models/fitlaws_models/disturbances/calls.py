"""The call that carries out a decision to start a task, and what may become of it."""

from typing import get_args

from attrs import evolve

from fitlaws_models import events
from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Task


class Calls(Allocator):
    """A task is charged from the decision on, and runs once its call has completed."""

    def __init__(self) -> None:
        super().__init__()
        self.fates: list[events.Trouble] = []
        """Of the next calls."""
        self.in_flight: list[str] = []

    def handle(self, event: events.Event) -> events.Observation:
        seen = super().handle(event)
        if not self.in_flight:
            return seen
        running = {name: it for name, it in seen.running.items() if name not in self.in_flight}
        return evolve(
            seen, running=running, pending=[*seen.pending, *(it for it in seen.running if it not in running)]
        )

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.DisturbEvent) and event.how in get_args(events.CallTrouble):
            self.fates.append(event.how)
        elif isinstance(event, events.RecoverEvent):
            self.fates = []
            for task in self.land():
                self.call_completed(task)
        elif isinstance(event, events.RestartEvent):
            self.lose_calls()
        super().apply(event)

    def schedule(self) -> None:
        waiting = self.waiting() if self.fates else []
        super().schedule()
        if started := [it.id for it in waiting if self.holds_resources(self.tasks[it.id])]:
            for name in started:
                if self.fates and self.holds_resources(self.tasks[name]):
                    self.call(self.tasks[name], self.fates.pop(0))
            self.schedule()

    def call(self, task: Task, fate: events.Trouble) -> None:
        if fate == "failed-call":
            self.call_failed(task)
        elif fate == "lost-reply":
            self.reply_lost(task)
        elif fate == "slow-call":
            self.call_hangs(task)
        else:
            self.crash(task)

    def call_failed(self, task: Task) -> None:
        self.undo(task)

    def reply_lost(self, task: Task) -> None:
        """The storage says that the task runs, so it stays charged."""

    def call_hangs(self, task: Task) -> None:
        self.in_flight.append(task.id)

    def call_completed(self, task: Task) -> None:
        """The task was charged already, and may have ended meanwhile."""

    def crash(self, task: Task) -> None:
        self.undo(task)
        self.lose_calls()
        self.restart()

    def lose_calls(self) -> None:
        """Calls in flight end with the process."""
        for task in self.land():
            if self.holds_resources(self.tasks[task.id]):
                self.undo(task)

    def land(self) -> list[Task]:
        tasks, self.in_flight = [self.tasks[name] for name in self.in_flight], []
        return tasks

    def undo(self, task: Task) -> None:
        self.release(task)
        self.evict(task)

    def evict(self, task: Task) -> None:
        self.in_flight = [name for name in self.in_flight if name != task.id]
        super().evict(task)
