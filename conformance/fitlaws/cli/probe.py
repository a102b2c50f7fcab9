"""`fitlaws probe`."""

from pathlib import Path

import click

from fitlaws.cli import common
from fitlaws.core.wire import pretty
from fitlaws.formats.cases import STATE, SavedCases
from fitlaws.formats.files import STREAM, write_text
from fitlaws.formats.settings import load_settings
from fitlaws.reports.probe import probe_lines
from fitlaws.runs.probe import probe_on
from fitlaws.targets._target import Target

_SECONDS = click.FloatRange(0, 1e9, min_open=True)


@click.command()
@click.argument("target")
@click.option("--timeout", type=_SECONDS, metavar="SECONDS", help="How long one answer may take.")
@click.option("--json", "json_file", type=common.FILE, help="Write the suggestion and its evidence as JSON.")
def probe(target: str, timeout: float | None, json_file: Path | None) -> int:
    """Ask TARGET a few telling cases, and show the dialect that it seems to have.

    Nothing is applied. What may as well be a fault is shown as a question, and is never suggested.
    """
    timeout = load_settings().overridden(timeout=timeout).timeout
    report = probe_on(Target(target, timeout=timeout), timeout, SavedCases(STATE / "probe"), common.say)
    common.show(probe_lines(report), err=json_file == STREAM)
    if json_file:
        write_text(json_file, pretty(report))
    return 0
