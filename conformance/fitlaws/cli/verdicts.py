"""The options that say what a verdict rests on."""

from __future__ import annotations

import click

from fitlaws.errors import SetupError
from fitlaws.formats.settings import Settings
from fitlaws.targets._target import Target

against = click.option(
    "--against", metavar="OTHER", help="Fail only on what the target breaks and OTHER, any target, does not."
)
ordinary = click.option(
    "--ordinary/--any-amounts", default=None, help="Try only ordinary amounts, or extreme ones too [default]."
)
min_judged = click.option(
    "--min-judged",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="Give no verdict if less of an operation's cases could be judged [default: 0.5].",
)


def other(spec: str | None, settings: Settings) -> Target | None:
    try:
        return None if spec is None else Target(spec, apart=True, timeout=settings.timeout)
    except SetupError as error:
        raise SetupError(f"--against: {error}") from None
