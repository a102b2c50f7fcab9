"""Shows how a run stands: live on a terminal, and as ever rarer lines in a log."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from attrs import frozen

from fitlaws.reports.text import plural, safe

if TYPE_CHECKING:
    from rich.live import Live

_FIRST_LINE, _LONGEST_GAP = 10.0, 480.0
"""Seconds. Some CI services end a job that prints nothing for ten minutes."""


def clock(seconds: float) -> str:
    minutes, second = divmod(max(0, round(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


@frozen
class Status:
    seconds: float
    duration: float
    checked: int
    rate: float
    workers: int
    findings: int
    behaviours: int
    quiet: float
    """Seconds since the last new behaviour."""

    def phrases(self) -> list[str]:
        return [
            f"{clock(self.duration - self.seconds)} left",
            f"{plural(self.checked, 'case')}, {self.rate:,.0f} a second on {plural(self.workers, 'worker')}",
            plural(self.findings, "finding"),
            f"{plural(self.behaviours, 'behaviour')}, the last new one {clock(self.quiet)} ago",
        ]


class LogView:
    def __init__(self, target: str) -> None:
        self._target = safe(target)
        self._due = _FIRST_LINE

    def say(self, text: str) -> None:
        print(safe(text), file=sys.stderr, flush=True)

    def show(self, status: Status) -> None:
        if self._due <= status.seconds < status.duration:
            self._due = status.seconds + min(status.seconds, _LONGEST_GAP)
            self.say(f"{self._target}: {'; '.join(status.phrases())}")

    def close(self) -> None:
        pass


class LiveView(LogView):
    def __init__(self, target: str) -> None:
        from rich.console import Console
        from rich.live import Live

        super().__init__(target)
        self._live: Live = Live(
            console=Console(file=sys.stderr),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start()

    def say(self, text: str) -> None:
        self._live.console.print(safe(text), markup=False, highlight=False, emoji=False, soft_wrap=True)

    def show(self, status: Status) -> None:
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        left, cases, findings, behaviours = status.phrases()
        rows = Group(
            Text.assemble((self._target, "bold"), f"  {left}"),
            ProgressBar(status.duration, status.seconds, width=60),
            Text(""),
            Text(cases),
            Text(behaviours),
            Text(findings, style="bold red" if status.findings else "green"),
        )
        self._live.update(rows, refresh=True)

    def close(self) -> None:
        self._live.stop()


def open_view(target: str) -> LogView:
    return LiveView(target) if sys.stderr.isatty() else LogView(target)
