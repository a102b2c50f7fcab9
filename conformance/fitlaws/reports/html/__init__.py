"""The report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import re
from collections import Counter

from fitlaws.core.registry import LAWS
from fitlaws.reports.coverage import by_reach, never_ran, suspect_lines
from fitlaws.reports.html.bars import bars
from fitlaws.reports.html.lanes import lanes
from fitlaws.reports.html.progress import charts, duration
from fitlaws.reports.layout import json_lines
from fitlaws.reports.text import cause, choice_advice, plural, safe, unsure_forms
from fitlaws.reports.types import Report, TargetRecord

_SKIPPED = ("unsupported", "unchecked")


def html(report: Report) -> str:
    import jinja2  # Every command imports this module, and few need the engine.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fitlaws.reports", "html"),
        autoescape=True,
        finalize=lambda value: safe(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"plural": plural, "json_lines": json_lines, "duration": duration}
    environment.tests["web_address"] = re.compile(r"https?://[!-~]+").fullmatch
    environment.globals |= {
        "bars": bars,
        "by_reach": by_reach,
        "never_ran": never_ran,
        "suspect_lines": suspect_lines,
        "cause": cause,
        "choice_advice": choice_advice,
        "lanes": lanes,
        "first_lines": _first_lines,
        "unsure_forms": unsure_forms,
    }
    targets = report["targets"]
    anchors: dict[tuple[str, str], int] = {}
    for number, finding in enumerate(report["findings"] + report["known"], 1):
        anchors.setdefault((finding["target"], finding["id"]), number)
    return environment.get_template("page.html").render(
        report=report,
        headline=_headline(report),
        statuses=Counter(law["status"] for target in targets for law in target["laws"]),
        operations=_operations(targets),
        anchors=anchors,
        replayed=[
            {**each, "target": target["target"], "number": number}
            for target in targets
            for number, each in enumerate(target.get("replays", ()), 1)
        ],
        charts=charts(report.get("timeline") or []),
    )


def _first_lines(lines: list[str], most: int = 200) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"… and {plural(len(lines) - most, 'more line')}"]


def _headline(report: Report) -> str:
    parts = [plural(len(report["findings"]), "finding")] if report["findings"] else []
    if stale := len(report["stale"]):
        parts.append(f"{stale} stale baseline {'entry' if stale == 1 else 'entries'}")
    if report["status"] == 2:
        return ", ".join(["Could not be judged" if report["checked"] else "Nothing was checked", *parts])
    if report["status"] == 1:
        return ", ".join(parts) or "A law is broken"
    return "No new finding" if report["known"] else "Every law that was checked held"


def _operations(targets: list[TargetRecord]) -> list[dict[str, object]]:
    """For each operation a row for each law, with a cell for each target; or one row, if none of it ran."""
    cells = [{law["name"]: law for law in target["laws"]} for target in targets]
    grouped: dict[str, list[str]] = {}
    for name, op in {name: law["operation"] for laws in cells for name, law in laws.items()}.items():
        grouped.setdefault(op, []).append(name)
    operations: list[dict[str, object]] = []
    for op, names in grouped.items():
        rows = [
            {
                "name": name,
                "meaning": LAWS[name].meaning if name in LAWS else "",
                "cells": [laws.get(name) for laws in cells],
            }
            for name in names
        ]
        ran = any(
            laws[name]["cases"] or laws[name]["findings"] for laws in cells for name in names if name in laws
        )
        why_not = [
            next((laws[name] for name in names if name in laws and laws[name]["status"] in _SKIPPED), None)
            for laws in cells
        ]
        operations.append({"name": op, "ran": ran or not any(why_not), "rows": rows, "why_not": why_not})
    return sorted(operations, key=lambda operation: not operation["ran"])
