"""Checks every bundled target, and writes the table of docs/matrix.md: python scripts/write_matrix.py

Given JSON reports of `fitlaws check --coverage` as arguments, it uses those and runs nothing.
"""

import json
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from fitlaws.reports.coverage import share_of_functions
from fitlaws.reports.record import NO_CASE
from fitlaws.targets._target import named_targets

PAGE = Path(__file__).parent.parent / "docs/matrix.md"
MARK = "<!-- The rest is written by scripts/write_matrix.py. -->\n"

# A law belongs to the first family with a pattern that matches it.
FAMILIES = {
    "fit": ["has_resource.*"],
    "enforcer": ["enforce.*"],
    "devices": ["history.one-holder-per-device", "history.healthy-devices"],
    "parts": ["history.parts-add-up"],
    "node limits": ["history.keeps-reserved-share", "history.task-limit"],
    "resizing": ["history.resize-is-checked"],
    "restart": ["history.restart-changes-nothing"],
    "quotas": ["history.quota-*"],
    "preemption": ["history.preempt*"],
    "gangs": ["history.gang-*"],
    "shares": ["history.share-*"],
    "bursts": ["history.burst-*"],
    "endings": ["history.cancelled-*", "history.stopping-*", "history.failed-*"],
    "calls": ["history.recovers-from-calls"],
    "news": ["history.recovers-from-news", "history.stray-*"],
    "outside work": ["history.placed-*", "history.bound-*"],
    "progress": ["history.fits-runs", "history.capacity-returns"],
    "placement": ["history.*"],
    "parsing": ["parse_resources.*", "quantity.*"],
    "specs": ["spec.*", "match.*"],
}


def family_of(law: str) -> str:
    return next(name for name, patterns in FAMILIES.items() if any(fnmatchcase(law, it) for it in patterns))


def cell(laws: list[dict[str, Any]], reasons: list[str]) -> str:
    """Adds to `reasons`, which the table refers to by number."""
    if any(law["status"] == "failed" for law in laws):
        return "**failed**"

    def noted(word: str, some: list[dict[str, Any]]) -> str:
        reason = "; ".join(dict.fromkeys(law["reason"] for law in some))
        if reason not in reasons:
            reasons.append(reason)
        return f"{word} ({reasons.index(reason) + 1})"

    unchecked = [law for law in laws if law["status"] == "unchecked"]
    declared = [law for law in unchecked if law["reason"] != NO_CASE]
    rest = f", {noted(f'{len(declared)} unchecked', declared)}" if declared else ""
    if known := dict.fromkeys(name for law in laws for name in law["findings"]):
        return "known: " + ", ".join(f"[{name}](findings.md#{name})" for name in known) + rest
    if passed := [law["cases"] for law in laws if law["status"] == "passed"]:
        return f"passed {max(passed):,}{rest}"
    return noted("unchecked", unchecked) if unchecked else noted("n/a", laws)


def reach(target: dict[str, Any]) -> str:
    if not (coverage := target.get("coverage")) or not coverage["functions"]:
        return "not measured"
    return f"{share_of_functions(coverage)} of {coverage['functions']:,}"


def table(targets: list[dict[str, Any]]) -> str:
    reasons: list[str] = []
    rows = [["system", "functions run", *FAMILIES], ["---"] * (len(FAMILIES) + 2)]
    for target in sorted(targets, key=lambda it: it["target"]):
        by_family = [[law for law in target["laws"] if family_of(law["name"]) == name] for name in FAMILIES]
        name = f"`{target['target']}` {target['version']}"
        rows.append([name, reach(target), *(cell(it, reasons) for it in by_family)])
    lines = ["", *(f"| {' | '.join(row)} |" for row in rows), ""]
    lines += [f"{number}. {reason[0].upper()}{reason[1:]}." for number, reason in enumerate(reasons, 1)]
    lines += ["", "| family | laws |", "| --- | --- |"]
    for name, patterns in FAMILIES.items():
        other = "the other " if patterns == ["history.*"] else ""
        lines.append(f"| {name} | {other}{', '.join(f'`{pattern}`' for pattern in patterns)} |")
    return "\n".join(lines) + "\n"


def check_all(folder: Path) -> Path:
    bundled = [name for name, path in named_targets().items() if path.startswith("fitlaws.targets.")]
    options = ["--seed", "0", "--no-saved", "--coverage", "--json", "all.json"]
    subprocess.run([sys.executable, "-m", "fitlaws", "check", *bundled, *options], cwd=folder, check=False)
    return folder / "all.json"


def main(paths: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        reports = [
            json.loads(path.read_text(encoding="utf-8")) for path in paths or [check_all(Path(folder))]
        ]
    targets = [target for report in reports for target in report["targets"]]
    if broken := [target["target"] for target in targets if target["error"]]:
        print(f"{PAGE.name} was left as it is: could not judge {', '.join(broken)}", file=sys.stderr)
        return 2
    head = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    PAGE.write_text(head + MARK + table(targets), encoding="utf-8")
    return max(report["status"] for report in reports)


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
