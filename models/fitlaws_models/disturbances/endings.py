"""Tasks that fail, and tasks that are cancelled and take time to stop."""

from fitlaws_models import events
from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Task


class Endings(Allocator):
    def __init__(self) -> None:
        super().__init__()
        self.stopping: set[str] = set()
        """Part of the storage."""

    def apply(self, event: events.Event) -> None:
        match event:
            case events.CancelEvent():
                self.cancel(self.tasks[event.task])
            case events.FailEvent():
                self.fail(self.tasks[event.task])
            case _:
                super().apply(event)

    def cancel(self, task: Task) -> None:
        if self.holds_resources(task):
            self.stopping.add(task.id)
        elif task.state == "pending":
            self.finish(task.id)

    def fail(self, task: Task) -> None:
        self.finish(task.id)

    def evict(self, task: Task) -> None:
        super().evict(task)
        if task.id in self.stopping:
            self.finish(task.id)
