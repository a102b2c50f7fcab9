"""Options and output that several commands share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from fitlaws.core.wire import pretty
from fitlaws.engine.events import BatchJudged, Event, Listener, OperationStarted
from fitlaws.errors import FitlawsError, InputError, own_trouble
from fitlaws.formats.cases import STATE
from fitlaws.formats.files import write_text
from fitlaws.reports.coverage import lcov
from fitlaws.reports.html import html
from fitlaws.reports.junit import junit
from fitlaws.reports.text import error_lines, safe
from fitlaws.reports.types import Report, TargetRecord

Command = TypeVar("Command", bound=Callable[..., int])

FILE = click.Path(dir_okay=False, readable=False, path_type=Path)

# Each form of report: its option's name, how it is drawn from the report's data, and its help.
FORMS: dict[str, tuple[Callable[[Report], str], str]] = {
    "json": (pretty, "Write the report as JSON."),
    "junit": (junit, "Write the report as JUnit XML."),
    "html": (html, "Write the report as one HTML page."),
}
_LCOV = STATE / "coverage.lcov"
_COLOURS = {
    "FAIL": "red",
    "ERROR": "red",
    "STALE": "red",
    "KNOWN": "yellow",
    "known": "yellow",
    "ok": "green",
}


def report_options(command: Command) -> Command:
    """Adds an option for each of `FORMS`. The command gathers them in `**outputs`."""
    for name, (_, text) in reversed(FORMS.items()):
        command = click.option(f"--{name}", type=FILE, help=text)(command)
    return command


def coverage_options(command: Command) -> Command:
    """The command gathers `lcov` in `**outputs`, and gives both to `wants_coverage`."""
    where = f"Write coverage as LCOV here [default with --coverage: {_LCOV}]."
    text = "Measure which of the system's lines run, and list the suspects of each finding."
    return click.option("--coverage", is_flag=True, help=text)(
        click.option("--lcov", type=FILE, help=where)(command)
    )


def wants_coverage(coverage: bool, outputs: dict[str, Path | None]) -> bool:
    if coverage and not outputs["lcov"]:
        outputs["lcov"] = _LCOV
    return bool(outputs["lcov"])


def target_options(command: Command) -> Command:
    seconds = click.FloatRange(0, 1e9, min_open=True)
    for option in (
        click.option("--timeout", type=seconds, metavar="SECONDS", help="How long one answer may take."),
        click.option("--no-baseline", is_flag=True, help="Report known faults as findings too."),
        click.option(
            "--baseline", type=FILE, help="The file of known faults [default: fitlaws-baseline.json]."
        ),
    ):
        command = option(command)
    return command


def write_reports(report: Report, outputs: dict[str, Path | None]) -> None:
    """One that cannot be written does not cost the others."""
    troubles = []
    for name, path in outputs.items():
        try:
            if path:
                write_text(path, lcov(report) if name == "lcov" else FORMS[name][0](report))
        except FitlawsError as error:
            troubles.append(str(error))
        except Exception as error:
            troubles.append(f"{path}: cannot be written: {own_trouble(error)}")
    if troubles:
        raise InputError("\n".join(troubles))


def show(lines: Iterable[str], err: bool = False) -> None:
    """Print lines that are already safe, with a leading verdict in colour."""
    for line in lines:
        word = line.lstrip().partition(" ")[0]
        if word in _COLOURS:
            line = line.replace(word, click.style(word, fg=_COLOURS[word], bold=word.isupper()), 1)
        click.echo(line, err=err)


def show_error(target: TargetRecord) -> None:
    show(error_lines(target), err=True)


def say(message: str) -> None:
    click.echo(safe(message), err=True)


@contextmanager
def progress(target: str) -> Iterator[Listener]:
    """A bar on a terminal. In a log, one line as each operation begins."""
    if not sys.stderr.isatty():
        yield (
            lambda it: say(f"{target}: {it.op}, {it.cases:,} cases") if type(it) is OperationStarted else None
        )
        return
    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    columns = (
        bars.SpinnerColumn(),
        label,
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
    )
    bar = bars.Progress(*columns, console=Console(file=sys.stderr), transient=True, redirect_stdout=False)
    task = bar.add_task(safe(target), total=None)

    def listen(event: Event) -> None:
        match event:
            case OperationStarted(op, cases):
                bar.start()  # No sooner, as building the target writes lines of its own.
                bar.update(task, description=safe(f"{target}  {op}"), completed=0, total=cases)
            case BatchJudged(batch):
                bar.advance(task, min(len(batch.cases), bar.tasks[task].remaining or 0))

    try:
        yield listen
    finally:
        bar.stop()
