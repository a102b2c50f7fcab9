"""Findings as Markdown for a bug report. Text from a case or an adapter stands only in code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

from fitlaws.core.registry import LAWS
from fitlaws.export.sources import ExportedFinding
from fitlaws.reports.layout import json_lines, shell_line
from fitlaws.reports.text import safe


def markdown(findings: Sequence[ExportedFinding]) -> str:
    return "\n\n".join(paragraph for finding in findings for paragraph in _paragraphs(finding)) + "\n"


def _ticks(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    text = safe(text).strip() or "?"
    ticks, pad = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _block(language: str, lines: Iterable[str]) -> str:
    text = "\n".join(map(safe, lines))
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def _paragraphs(finding: ExportedFinding) -> Iterator[str]:
    yield f"## {_code(finding.system)} breaks `{finding.law}`"
    yield f"**Expected:** {LAWS[finding.law].meaning}"
    yield "**Observed:**"
    yield _block("text", [*finding.lines, f"→ {finding.detail}"])
    if finding.flaky:
        yield f"It does not happen every time: the case failed {finding.flaky[0]} of {finding.flaky[1]} runs."
    if finding.diagnosis:
        yield "**A lead**, from comparing its answers with those of a model that has a known fault:"
        yield _block("text", [finding.diagnosis])
    if finding.suspects:
        yield "**Suspects**: the lines that best tell failing cases from passing ones, the likeliest first."
        yield _block("text", finding.suspects)
    yield f"**To reproduce** with fitlaws {version('fitlaws')}, save this as `case.json`:"
    yield _block("json", json_lines(finding.case))
    yield _block("sh", [shell_line(["fitlaws", "replay", "case.json", finding.target, "--no-baseline"])])
    yield "<details><summary>The answer in full</summary>"
    yield _block("json", json_lines(finding.observed))
    if finding.expected is not None:
        yield "The law expected:"
        yield _block("json", json_lines(finding.expected))
    yield "</details>"
