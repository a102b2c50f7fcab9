"""Findings as a pytest module. Text from a case or an adapter stands only in comments and in literals."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from fitlaws.core.registry import LAWS
from fitlaws.export.sources import ExportedFinding
from fitlaws.reports.layout import json_lines
from fitlaws.reports.text import safe

FLAKY_RUNS = 20

_HEAD = '''"""Regression tests from `fitlaws export`. Each fails for as long as its case breaks a law."""

import fitlaws

# If a target names a fixed version, point it at the code that you are changing.'''


def pytest_module(findings: Sequence[ExportedFinding]) -> str:
    targets = list(dict.fromkeys(finding.target for finding in findings))
    constants = {
        it: f"TARGET_{number}" if len(targets) > 1 else "TARGET" for number, it in enumerate(targets, 1)
    }
    lines = [_HEAD, *(f"{constant} = {_literal(target)}" for target, constant in constants.items())]
    names: set[str] = set()
    for finding in findings:
        name = re.sub(r"[^a-zA-Z0-9]+", "_", f"test_{finding.law}_{finding.id[:60]}").rstrip("_")
        if name in names:
            name += f"__{len(names) + 1}"
        names.add(name)
        lines += [
            "",
            "",
            f"def {name}():",
            *(f"    {it}" for it in _body(finding, constants[finding.target])),
        ]
    return "\n".join(lines) + "\n"


def _literal(text: str) -> str:
    return f'"{text}"' if re.fullmatch(r"[ !#-\[\]-~]*", text) else ascii(text)


def _body(finding: ExportedFinding, target: str) -> list[str]:
    comment = [
        *textwrap.wrap(LAWS[finding.law].meaning, 100),
        *(f"  {line}" for line in finding.lines),
        f"  → {finding.detail}",
        *textwrap.wrap(finding.diagnosis, 100),
        *(f"Suspect: {line}" for line in finding.suspects),
    ]
    runs = f", runs={FLAKY_RUNS}" if finding.flaky else ""
    law = f", law={_literal(finding.law)}" if LAWS[finding.law].required else ""
    # JSON never has three bare quotes in a row, so nothing in it can end the raw string.
    return [
        *(f"# {safe(line)}".rstrip() for line in comment),
        'case = r"""',
        *json_lines(finding.case),
        '"""',
        f"fitlaws.assert_conforms(case, {target}{runs}{law})",
    ]
