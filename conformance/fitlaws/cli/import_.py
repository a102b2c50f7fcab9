"""`fitlaws import`."""

from __future__ import annotations

from pathlib import Path

import click

from fitlaws.cli import common
from fitlaws.core.wire import Data
from fitlaws.docker.convert import import_docker
from fitlaws.docker.notes import Notes
from fitlaws.formats.files import STREAM, in_bulk, write_text
from fitlaws.reports.layout import json_lines
from fitlaws.reports.text import plural


@click.group("import")
def import_() -> None:
    """Turn a system's own output into a case."""


@import_.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=common.FILE)
@click.option(
    "--op",
    type=click.Choice(["history", "enforce"]),
    help="history lets the system place the tasks; enforce keeps them where they are, one case a node.",
)
@in_bulk()
def docker(files: tuple[Path, ...], op: str | None) -> int:
    """Write a case on standard output, and what it leaves out on standard error.

    \b
    Each FILE (- is standard input) holds any of these, in any order:
      docker node inspect NODE...
      docker service inspect SERVICE...
      docker inspect TASK...
      a daemon.json
    """
    notes = Notes()
    try:
        cases = import_docker(files, op, notes)
    finally:
        for line in notes.lines():
            common.say(line)
    write_text(STREAM, "\n".join(json_lines(cases[0] if len(cases) == 1 else cases)) + "\n")
    common.say(f"Wrote {_summary(cases)}.")
    return 0


def _summary(cases: list[Data]) -> str:
    op = cases[0]["op"]
    if op == "history":
        events = cases[0]["events"]
        nodes = {event["node"]["id"] for event in events if event["event"] == "node"}
        tasks = sum(event["event"] == "submit" for event in events)
        return f"a history of {plural(len(nodes), 'node')} and {plural(tasks, 'task')}"
    noun = "task" if op == "enforce" else "term"
    count = sum(len(case[f"{noun}s"]) for case in cases)
    return f"{plural(len(cases), f'{op} case')} with {plural(count, noun)}"
