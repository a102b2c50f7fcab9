"""`fitlaws replay`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from fitlaws.cases import load_cases
from fitlaws.cli import common
from fitlaws.engine.check import Check
from fitlaws.errors import AdapterError, SetupError
from fitlaws.operation import Failure
from fitlaws.operations.cluster.show import columns
from fitlaws.reports.record import Record, finding_record, observed, run_record, target_record
from fitlaws.reports.text import finding_lines, plural, safe
from fitlaws.settings import Settings, load_settings
from fitlaws.target import Target
from fitlaws.upgrade.adapter import Upgrading
from fitlaws.wire import Case, show


@click.command()
@click.argument("case_file", metavar="CASE.json", type=common.FILE)
@click.argument("targets", metavar="TARGET...", nargs=-1)
@common.target_options
@common.report_options
def replay(
    case_file: Path,
    targets: tuple[str, ...],
    baseline: Path | None,
    no_baseline: bool,
    timeout: float | None,
    **outputs: Path | None,
) -> int:
    """Judge the case in CASE.json on each TARGET, by every law that applies.

    The file may hold several cases. With several targets, a table sets their answers side by side.
    """
    settings = load_settings().overridden(timeout=timeout, baseline=baseline)
    if not (targets or settings.targets):
        raise click.UsageError("Name a TARGET, or list some as `targets` in [tool.fitlaws].")
    cases = load_cases(case_file)
    records = []
    for target in [Target(spec) for spec in targets or settings.targets]:
        records.append(replay_on(target, cases, case_file, settings, not no_baseline))
        common.show(_lines(records[-1]))
        common.show_error(records[-1])
    if len(records) > 1:
        common.show(map(safe, _side_by_side(records)))
    report = run_record("replay", records)
    common.write_reports(report, outputs)
    return int(report["status"])


def replay_on(
    target: Target, cases: Sequence[Case], path: Path, settings: Settings, baseline: bool
) -> Record:
    entries = target.baseline(settings) if baseline else []
    ops = {case["op"] for case in cases}
    run, error = None, None
    replays: list[Record] = []
    findings = []
    try:
        with target.open(settings.timeout, common.say) as adapter:
            run = Check(Upgrading(adapter) if "upgrade" in ops else adapter)
            run.load_baseline(entries)
            run.stale.clear()  # A replay is about its own case.
            for case in cases:
                if reason := run.judge.cannot_send(case):
                    replays.append({"case": case, "status": "unchecked", "detail": reason})
                    continue
                verdict, finding = run.replay(case)
                replayed = {"case": case, "observed": observed(verdict.answer)}
                if finding:
                    findings.append(finding_record(finding, target.spec, path))
                    status = "known" if finding.entry else "failed"
                    replays.append(replayed | {"status": status, "detail": verdict.violation.detail})
                elif isinstance(verdict.answer, Failure) and not verdict.judged:
                    replays.append(
                        replayed | {"status": "unchecked", "detail": f"refused: {verdict.answer.message}"}
                    )
                else:
                    lines = verdict.operation.describe(case, verdict.answer, None)
                    detail = f"{plural(len(verdict.held), 'law')} held"
                    replays.append(replayed | {"status": "passed", "detail": detail, "lines": lines})
    except (AdapterError, SetupError) as caught:
        error = caught
    return target_record(target.spec, run, None, error, ops, findings) | {"replays": replays}


def _lines(target: Record) -> Iterator[str]:
    for finding in target["findings"] + target["known"]:
        yield from [*finding_lines(finding | {"replay": None}), ""]
    for each in target["replays"]:
        if each["status"] == "passed":
            yield safe(f"ok {target['target']}: {each['detail']}")
            yield from (safe(f"  {line}") for line in each["lines"])
            yield from [safe(f"  → answered {show(each['observed'])}")] * (len(show(each["observed"])) < 60)
            yield ""
        elif each["status"] == "unchecked":
            yield from [safe(f"UNCHECKED {target['target']}: {each['detail']}"), ""]


def _side_by_side(targets: Sequence[Record]) -> list[str]:
    rows = [["target", "verdict", ""]]
    for target in targets:
        rows += [[target["target"], each["status"], each["detail"]] for each in target["replays"]]
        if target["error"]:
            rows.append([target["target"], "error", target["error"]["message"].split("\n")[0]])
    return columns(rows)
