"""Gangs: tasks that start together or not at all."""

from __future__ import annotations

from fitlaws_models import events
from fitlaws_models.cluster import Gang, Task
from fitlaws_models.trials import Trials


class Gangs(Trials):
    """A gang is placed greedily. Once its minimum runs, its other members are tasks like any other."""

    def __init__(self) -> None:
        super().__init__()
        self.gangs: dict[str, Gang] = {}
        """By the id of each member."""

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.GangEvent):
            for task in event.gang.tasks:
                self.gangs[task.id] = event.gang
                self.submit(task)
        super().apply(event)

    def members(self, gang: Gang, state: str) -> list[Task]:
        """Any order is right."""
        return [self.tasks[task.id] for task in gang.tasks if self.tasks[task.id].state == state]

    def missing(self, gang: Gang) -> int:
        """How many more members must start, if any does."""
        return gang.min - len(self.members(gang, "running"))

    def place(self, task: Task) -> bool:
        if self.tasks[task.id].state != "pending":
            return False  # It has just started with its gang.
        if task.id in self.gangs and self.missing(self.gangs[task.id]) > 0:
            return self.place_gang(self.gangs[task.id])
        return super().place(task)

    def place_gang(self, gang: Gang) -> bool:
        missing = self.missing(gang)
        return self.attempt(lambda: sum(map(self.place_member, self.members(gang, "pending"))) >= missing)

    def place_member(self, task: Task) -> bool:
        return super().place(task)
