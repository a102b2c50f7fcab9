"""`fitlaws export`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from fitlaws.cli import common
from fitlaws.export.markdown import markdown
from fitlaws.export.sources import ExportedFinding, gather
from fitlaws.export.tests import pytest_module
from fitlaws.formats.cases import STATE
from fitlaws.formats.files import STREAM, write_text


def _kubectl_script(findings: Sequence[ExportedFinding]) -> str:
    from fitlaws.kube.settings import require_extra

    require_extra()
    from fitlaws.export.kube import kubectl_script

    return kubectl_script(findings)


_FORMS = {"pytest": pytest_module, "markdown": markdown, "kube": _kubectl_script}


@click.command()
@click.argument("form", type=click.Choice(list(_FORMS)))
@click.argument("source", type=click.Path(readable=False, path_type=Path), default=STATE)
@click.option("--target", metavar="TARGET", help="Judge cases on this target, and take only its findings.")
@click.option("--id", "ids", metavar="ID", multiple=True, help="Only the finding with this id.")
@click.option("--known", is_flag=True, help="Also the faults that a baseline covers.")
def export(form: str, source: Path, target: str | None, ids: tuple[str, ...], known: bool) -> int:
    """Write findings on standard output, as pytest regression tests, as Markdown for a bug report, or as
    manifests and steps for a Kubernetes cluster.

    \b
    SOURCE is one of:
      .fitlaws (the default)   what fuzzing found, and the saved cases that fail on the target
      a JSON report            as --json writes it
      a case file              judged on the target

    A finding's id is the name of its saved case, or its id in the baseline. Without --target, cases are
    judged on the `targets` in [tool.fitlaws].
    """
    write_text(STREAM, _FORMS[form](gather(source, target, ids, known, common.say)))
    return 0
