"""`fitlaws init`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from fitlaws import scaffold
from fitlaws.errors import InputError
from fitlaws.formats.files import read_text


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@click.option(
    "-l",
    "--language",
    type=click.Choice(list(scaffold.TARGETS), case_sensitive=False),
    help="The adapter's language [default: go beside a go.mod or go.work, and otherwise python].",
)
@click.option("--source", metavar="URL", help="What the CI workflow installs fitlaws from.")
def init(folder: Path, language: str | None, source: str | None) -> int:
    """Write a working adapter, a pytest file, settings and a CI workflow into FOLDER.

    A file that is already there is left as it is.
    """
    language = language or ("go" if any((folder / it).exists() for it in ("go.mod", "go.work")) else "python")
    source = source or scaffold.installed_from()
    advice = []
    for name, text in scaffold.files(folder, language, source).items():
        path = folder / name
        created = _create(path, text)
        click.echo(f"{'wrote' if created else 'kept '}  {click.format_filename(path)}")
        if not created and name == "pyproject.toml" and "tool.fitlaws" not in read_text(path):
            advice.append(f"To make this adapter the default target, add to pyproject.toml:\n\n{text}")
    if not source:
        advice.append("For CI, set the repository variable FITLAWS_SOURCE to the git URL of fitlaws.\n")
    adapter = "fitlaws_adapter.py" if language == "python" else "fitlaws-adapter/main.go"
    commands = [] if folder == Path() else [shlex.join(["cd", str(folder)])]
    commands += ["pytest test_fitlaws.py", shlex.join(["fitlaws", "check", scaffold.TARGETS[language]])]
    steps = "".join(f"  {command}\n" for command in commands)
    click.echo(
        "\n".join(["", *advice, f"Try it, then point {adapter} at your own code:\n\n{steps}"]), nl=False
    )
    return 0


def _create(path: Path, text: str) -> bool:
    try:
        if path.is_symlink() or path.exists():
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return True
