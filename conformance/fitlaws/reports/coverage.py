"""The account of what ran, and a finding's suspects: as plain data, as lines, and as LCOV."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from fitlaws.core.text import columns
from fitlaws.coverage.account import Account
from fitlaws.reports.types import CoverageRecord, FileRecord, Report, SuspectRecord, TargetRecord

_FILES_SHOWN, _NAMES_SHOWN, _WIDEST = 8, 4, 120


def coverage_record(account: Account) -> CoverageRecord:
    """A function ran as often as the first of its lines that ran."""
    files: list[FileRecord] = []
    for file, functions in sorted(account.functions.items()):
        counts = account.lines[file]
        every = sorted({line for it in functions for line in it.lines})
        files.append({"file": file, "functions": [], "lines": {str(line): counts[line] for line in every}})
        for function in functions:
            ran = next(filter(None, map(counts.get, sorted(function.lines))), 0)
            files[-1]["functions"].append({"name": function.name, "line": min(function.lines), "ran": ran})
    ran_each = [bool(it["ran"]) for file in files for it in file["functions"]]
    return {"functions": len(ran_each), "ran": sum(ran_each), "files": [it for it in files if it["lines"]]}


def with_coverage(record: TargetRecord, account: Account | None) -> TargetRecord:
    """Once coverage was asked for, each finding has suspects, if only none."""
    for finding in record["findings"] + record["known"]:
        finding.setdefault("suspects", [])
    return record | {"coverage": coverage_record(account)} if account else record


def never_ran(file: FileRecord) -> list[str]:
    return [it["name"] for it in file["functions"] if not it["ran"]]


def by_reach(coverage: CoverageRecord) -> list[tuple[str, int, FileRecord]]:
    """Each file with a short name and how many of its functions ran, the most first."""
    folders = [os.path.dirname(it["file"]) for it in coverage["files"] if os.path.isabs(it["file"])]
    root = os.path.commonpath(folders) if folders else ""
    rows = [
        (it["file"].removeprefix(f"{root}/"), len(it["functions"]) - len(never_ran(it)), it)
        for it in coverage["files"]
    ]
    return sorted(rows, key=lambda row: -row[1])


def share_of_functions(coverage: CoverageRecord) -> str:
    """Only none is 0%, and only all is 100%."""
    ran, total = coverage["ran"], coverage["functions"]
    share = f"{ran / total:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(share, share) if 0 < ran < total else share


def coverage_lines(coverage: CoverageRecord, verbose: bool) -> Iterator[str]:
    if not coverage["ran"]:
        yield "Coverage: none of the system's code ran. If it is installed, list its packages in `packages`."
        return
    ran, total = coverage["ran"], coverage["functions"]
    yield f"Coverage: {ran:,} of {total:,} functions ran ({share_of_functions(coverage)})."
    rows = by_reach(coverage)
    shown = rows if verbose else [row for row in rows if row[1]][:_FILES_SHOWN]
    table = []
    for name, count, file in shown:
        names = never_ran(file)
        some = names if verbose else names[:_NAMES_SHOWN]
        listed = ", ".join(some) + f" and {len(names) - len(some)} more" * (some != names)
        table.append([f"  {name}", f"{count} of {len(file['functions'])}", f"never: {listed}" * bool(names)])
    yield from columns(table)
    if rest := rows[len(shown) :]:
        idle = sum(not row[1] for row in rest)
        yield f"  … and {len(rest):,} more, with {idle:,} in which nothing ran; -v shows them all."


def suspect_lines(suspects: Sequence[SuspectRecord]) -> list[str]:
    """A file outside the project goes by the end of its path."""
    rows = []
    for it in suspects:
        path = PurePath(it["file"])
        name = PurePath(*path.parts[-2:]) if path.is_absolute() else path
        source = it["source"] if len(it["source"]) <= _WIDEST else it["source"][: _WIDEST - 1] + "…"
        rows.append([f"{name}:{it['line']}" + " (changed)" * it["changed"], source])
    return columns(rows) if rows else []


def lcov(report: Report) -> str:
    lines = []
    for target in (it for it in report["targets"] if "coverage" in it):
        for file in target["coverage"]["files"]:
            names = [it["name"] for it in file["functions"]]
            # Names are keys in LCOV, and a property's getter and setter share one.
            functions = [
                (it["name"] + f"@{it['line']}" * (names.count(it["name"]) > 1), it)
                for it in file["functions"]
            ]
            lines += ["TN:", f"SF:{file['file']}", *(f"FN:{it['line']},{name}" for name, it in functions)]
            lines += [f"FNDA:{it['ran']},{name}" for name, it in functions]
            lines += [f"FNF:{len(names)}", f"FNH:{len(names) - len(never_ran(file))}"]
            lines += [f"DA:{line},{count}" for line, count in file["lines"].items()]
            lines += [
                f"LF:{len(file['lines'])}",
                f"LH:{sum(map(bool, file['lines'].values()))}",
                "end_of_record",
            ]
    return "".join(" ".join(line.splitlines()) + "\n" for line in lines)
