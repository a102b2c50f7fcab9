"""Writes docs/reference.md from signatures, docstrings and click: python scripts/write_reference.py"""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import click

from fitlaws.cli import COMMANDS, cli

PAGE = Path(__file__).parent.parent / "docs/reference.md"
MODULES = ("fitlaws", "fitlaws.strategies", "fitlaws_models")


class Bare(str):
    """A default that is shown as it is written."""

    __repr__ = str.__str__


def arguments(function: object) -> str:
    """Without annotations, which name private aliases and are shown differently by each Python."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # An exception with the built-in constructor.
        return ""
    parameters = [
        it.replace(annotation=it.empty, default=Bare("...") if repr(it.default) == "NOTHING" else it.default)
        for it in signature.parameters.values()
        if it.name != "self"
    ]
    return str(inspect.Signature(parameters))


def prose(text: str | None) -> list[str]:
    """A docstring as Markdown. click marks a paragraph that keeps its lines with a backspace."""
    paragraphs = inspect.cleandoc(text or "").split("\n\n")
    kept = [f"```text\n{it[2:]}\n```" if it.startswith("\b") else it for it in paragraphs]
    return [line for it in kept if it for line in (it, "")]


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def api(name: str) -> Iterator[str]:
    module = import_module(name)
    yield from [f"## {name}", "", *prose(module.__doc__)[:2]]
    for member in module.__all__:
        value = getattr(module, member)
        yield from [f"### {member}", "", f"`{name}.{member}{arguments(value)}`", "", *prose(value.__doc__)]
        methods = {key: it for key, it in vars(value).items() if inspect.isfunction(it)}
        rows = [
            f"| `{key}{arguments(it)}` | {cell(it.__doc__ or '')} |"
            for key, it in methods.items()
            if inspect.isclass(value) and not key.startswith("_")
        ]
        yield from ["| method | meaning |", "| --- | --- |", *rows, ""] if rows else []


def commands() -> Iterator[str]:
    root = click.Context(cli, info_name="fitlaws")
    yield from ["## Commands", "", *prose(cli.help)]
    for name in COMMANDS:
        command = cli.get_command(root, name)
        context = click.Context(command, root, name)
        usage = " ".join(["fitlaws", name, *command.collect_usage_pieces(context)])
        yield from [f"### fitlaws {name}", "", f"`{usage}`", "", *prose(command.help)]
        options = [it.get_help_record(context) for it in command.params if isinstance(it, click.Option)]
        rows = [f"| `{cell(flags)}` | {cell(text)} |" for flags, text in filter(None, options)]
        yield from ["| option | does |", "| --- | --- |", *rows, ""] if rows else []


def page() -> str:
    head = ["# Reference", "", "<!-- Written by scripts/write_reference.py. -->", ""]
    text = "\n".join([*head, *(line for name in MODULES for line in api(name)), *commands()])
    return re.sub(r" +\n", "\n", text)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
