"""The `fitlaws` command. A subcommand's module is imported only when it runs, to keep `--help` quick."""

from __future__ import annotations

import importlib
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from typing import NoReturn

import click

from fitlaws.adapters.ending import limit_exit
from fitlaws.errors import FitlawsError, own_trouble
from fitlaws.formats import streams

# Each command with the module that defines it, and its line in the help.
COMMANDS = {
    "demo": ("demo", "Watch the laws catch Docker Swarm's two faults. Needs only Python."),
    "init": ("init", "Write a first adapter, a pytest file, settings and a CI workflow."),
    "probe": ("probe", "Ask a target a few telling cases, and suggest its dialect."),
    "check": ("check", "Judge targets by every law that applies, at a budget fit for CI."),
    "replay": ("replay", "Judge one case file on one target, or on several side by side."),
    "upgrade": ("upgrade", "Check that the specs which one version stored load in another."),
    "corpus": ("upgrade", "Record stored specs for a later release to load."),
    "export": ("export", "Write findings as pytest regression tests, or as Markdown for a bug report."),
    "import": ("import_", "Turn `docker inspect` output into a case."),
    "fuzz": ("fuzz", "Search one target for hours, on all cores, and keep what is found."),
    "report": ("fuzz", "Show what fuzzing has found in this folder."),
    "laws": ("listings", "List the laws, or explain some."),
    "targets": ("listings", "List the targets that have a name, or show one's dialect."),
    "mutants": ("listings", "List the mutants, or score the laws against them."),
    "schema": ("listings", "Print the JSON Schema of the protocol and of case files."),
}
_WITH_OWN_LAWS = ("check", "replay", "upgrade", "export", "fuzz", "report", "laws")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"fitlaws.cli.{COMMANDS[cmd_name][0]}")
        return next(
            it for it in vars(module).values() if isinstance(it, click.Command) and it.name == cmd_name
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


def _build() -> str:
    hot = find_spec("fitlaws.core.source")
    return " (compiled)" if hot and isinstance(hot.loader, ExtensionFileLoader) else ""


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="fitlaws", message=f"%(prog)s, version %(version)s{_build()}")
def cli() -> None:
    """Laws for the resource logic of schedulers: does this task fit, what does it hold, who must go?

    Exit status: 0 conforms, 1 a law is broken, 2 could not judge, 130 interrupted.
    """
    if click.get_current_context().invoked_subcommand in _WITH_OWN_LAWS:
        from fitlaws.adapters.own_laws import load_laws  # Late, so that --help is quick.

        load_laws()


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    streams.guard()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = _run(arguments)
    with suppress(ValueError):  # An adapter has closed it.
        sys.stdout.flush()
    if streams.failures and status != 130:
        status = 2
        _complain(streams.failures[0])
    limit_exit(status)
    sys.exit(status)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        return int(cli.main(arguments, "fitlaws", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except FitlawsError as error:
        _complain(str(error))
    except (KeyboardInterrupt, click.Abort) as error:
        if not isinstance(error.__cause__, EOFError):  # click takes that for the user's wish too.
            _complain("interrupted")
            return 130
        _complain(own_trouble(error.__cause__))
    except SystemExit:
        raise
    except BaseException as error:
        _complain(own_trouble(error))
    return 2


def _complain(message: str) -> None:
    with suppress(Exception):  # The exit status is due even if there is no memory left to say why.
        from fitlaws.reports.text import safe

        click.echo("fitlaws: " + "\n".join(map(safe, message.split("\n"))), err=True)
