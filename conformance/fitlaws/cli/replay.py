"""`fitlaws replay`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from fitlaws.cli import common, verdicts
from fitlaws.core.text import columns
from fitlaws.core.wire import show
from fitlaws.formats.cases import load_cases
from fitlaws.formats.files import STREAM
from fitlaws.formats.settings import load_settings
from fitlaws.reports.coverage import coverage_lines
from fitlaws.reports.record import run_record
from fitlaws.reports.text import finding_lines, fixed_lines, safe, unjudged_lines
from fitlaws.reports.types import TargetRecord
from fitlaws.runs.replay import replay_on
from fitlaws.targets._target import Target


@click.command()
@click.argument("case_file", metavar="CASE.json", type=common.FILE)
@click.argument("targets", metavar="TARGET...", nargs=-1)
@common.target_options
@verdicts.against
@verdicts.min_judged
@common.coverage_options
@common.report_options
def replay(
    case_file: Path,
    targets: tuple[str, ...],
    baseline: Path | None,
    no_baseline: bool,
    timeout: float | None,
    against: str | None,
    min_judged: float | None,
    coverage: bool,
    **outputs: Path | None,
) -> int:
    """Judge the case in CASE.json on each TARGET, by every law that applies.

    The file may hold several cases, and - is standard input.
    With several targets, a table sets their answers side by side.
    """
    settings = load_settings().overridden(
        timeout=timeout,
        baseline=baseline,
        min_judged=min_judged,
        coverage=common.wants_coverage(coverage, outputs),
    )
    if not (targets or settings.targets):
        raise click.UsageError("Name a TARGET, or list some as `targets` in [tool.fitlaws].")
    cases = load_cases(case_file)
    path = case_file if case_file != STREAM and case_file.is_file() else None  # A pipe cannot be read again.
    records, other = [], verdicts.other(against, settings)
    for target in [Target(spec, bool(other), settings.timeout) for spec in targets or settings.targets]:
        records.append(replay_on(target, cases, path, settings, not no_baseline, common.say, other))
        common.show(_lines(records[-1]))
        common.show_error(records[-1])
    if len(records) > 1:
        common.show(map(safe, _side_by_side(records)))
    report = run_record("replay", records)
    common.write_reports(report, outputs)
    return report["status"]


def _lines(target: TargetRecord) -> Iterator[str]:
    for finding in target["findings"] + target["known"]:
        yield from [*finding_lines(finding | {"replay": None}), ""]
    yield from fixed_lines(target)
    for each in target["replays"]:
        if each["status"] == "passed":
            yield safe(f"ok {target['target']}: {each['detail']}")
            yield from (safe(f"  {line}") for line in each["lines"])
            if len(each["lines"]) < 60 and len(answer := show(each["observed"])) < 60:
                yield safe(f"  → answered {answer}")
            yield ""
        elif each["status"] == "unchecked":
            yield from [safe(f"UNCHECKED {target['target']}: {each['detail']}"), ""]
    if "coverage" in target:
        yield from map(safe, coverage_lines(target["coverage"], verbose=False))
    yield from (safe(note) for note in target["notes"] if note.startswith("Coverage "))
    yield from unjudged_lines(target)


def _side_by_side(targets: Sequence[TargetRecord]) -> list[str]:
    rows = [["target", "verdict", ""]]
    for target in targets:
        rows += [[target["target"], each["status"], each["detail"]] for each in target["replays"]]
        if target["error"]:
            rows.append([target["target"], "error", target["error"]["message"].split("\n")[0]])
    return columns(rows)
