"""Reports of nodes and of tasks that end, which may arrive late, twice, out of order or never."""

from collections.abc import Sequence
from typing import TypeAlias, get_args

from fitlaws_models import events
from fitlaws_models.allocator import Allocator
from fitlaws_models.cluster import Task

Report: TypeAlias = events.NodeEvent | events.RemoveEvent | events.FinishEvent


def about(report: Report) -> tuple[str, str]:
    if isinstance(report, events.FinishEvent):
        return "task", report.task
    return "node", report.node if isinstance(report, events.RemoveEvent) else report.node.id


class News(Allocator):
    """Reports are numbered, and one that is no newer than the last about the same thing is ignored."""

    def __init__(self) -> None:
        super().__init__()
        self.trouble: events.Trouble | None = None
        self.mail: list[Report] = []
        self.heard: dict[tuple[str, str], int] = {}

    def apply(self, event: events.Event) -> None:
        if self.trouble and isinstance(event, Report):
            self.mail.append(event)
            if self.trouble == "repeated-news":
                self.hear(len(self.mail), event)
            return
        if isinstance(event, events.DisturbEvent) and event.how in get_args(events.NewsTrouble):
            self.trouble = event.how
        elif isinstance(event, events.RecoverEvent):
            self.catch_up()
        elif isinstance(event, events.MisreportEvent) and self.holds_resources(self.tasks[event.task]):
            self.misreported(self.tasks[event.task])
        super().apply(event)

    def catch_up(self) -> None:
        numbered = list(enumerate(self.mail, 1))
        if self.trouble == "lost-news":
            self.relist(list({about(it): it for it in self.mail}.values()))
        else:
            for number, report in numbered[::-1] if self.trouble == "reordered-news" else numbered:
                self.hear(number, report)
        self.trouble, self.mail, self.heard = None, [], {}

    def hear(self, number: int, report: Report) -> None:
        if self.is_fresh(number, report):
            self.heard[about(report)] = number
            self.believe(report)

    def is_fresh(self, number: int, report: Report) -> bool:
        return number > self.heard.get(about(report), 0)

    def relist(self, differences: Sequence[Report]) -> None:
        """A list shows only how each thing is now."""
        for report in differences:
            self.believe(report)

    def believe(self, report: Report) -> None:
        if not isinstance(report, events.RemoveEvent) or report.node in self.nodes:
            super().apply(report)

    def misreported(self, task: Task) -> None:
        """Only the task's own worker is believed."""
