"""Judges given cases on a target, as they are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from fitlaws.adapters.upgrade import Upgrading
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import read_case
from fitlaws.core.wire import plain
from fitlaws.coverage.inspector import Inspector
from fitlaws.engine.against import Other, open_other
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.errors import AdapterError, InputError, Invalid, SetupError
from fitlaws.formats.settings import Settings
from fitlaws.formats.strict_json import parse_values
from fitlaws.reports.coverage import with_coverage
from fitlaws.reports.finding import finding_record, observed
from fitlaws.reports.record import target_record
from fitlaws.reports.text import plural
from fitlaws.reports.types import ReplayRecord, TargetRecord
from fitlaws.targets._target import Target


def replay_on(
    target: Target,
    cases: Sequence[Case],
    path: Path | None,
    settings: Settings,
    baseline: bool,
    say: Callable[[str], None] = lambda text: None,
    against: Target | None = None,
) -> TargetRecord:
    """One target's part of a report. `path` is the file that holds the cases, for the replay command."""
    entries = target.baseline(settings) if baseline else []
    ops = {case.op for case in cases}
    run, error, account = None, None, None
    replays: list[ReplayRecord] = []
    findings: list[Finding] = []
    try:
        with (
            target.open(settings.timeout, say, settings.coverage) as adapter,
            open_other(against, settings.timeout, say, settings.coverage) as other,
        ):
            original = other
            if other and "upgrade" in ops:
                other = Other(Upgrading(other.adapter), other.name)
            run = Check(Upgrading(adapter) if "upgrade" in ops else adapter, against=other)
            run.min_judged = settings.min_judged
            run.load_baseline(entries)
            run.stale.clear()  # A replay is about its own case.
            inspector = Inspector.of(run, original, adapter) if settings.coverage else None
            for case in cases:
                if reason := run.judge.cannot_send(case):
                    replays.append({"case": case.data, "status": "unchecked", "detail": reason})
                    run.tally.sent[case.op] += 1
                    run.tally.refusals.setdefault(case.op, reason)
                    continue
                verdict, finding = run.replay(case)
                replayed: ReplayRecord = {
                    "case": case.data,
                    "observed": observed(verdict.answer),
                    "status": "unchecked",
                    "detail": "",
                }
                if finding:
                    findings.append(finding)
                    replayed["status"] = "failed" if finding.is_new else "known"
                    replayed["detail"] = verdict.violation.detail
                elif isinstance(verdict.answer, Failure) and not verdict.judged:
                    replayed["detail"] = f"refused: {verdict.answer.message}"
                else:
                    lines = verdict.operation.describe(case, verdict.answer, None)
                    detail = f"{plural(len(verdict.held), 'law')} held"
                    replayed |= {"status": "passed", "detail": detail, "lines": lines}
                replays.append(replayed)
            run.require(sorted(ops))
            for op in sorted(ops - run.unjudged.keys()):
                run.require_enough_judged(op, drawn=False)
            account = inspector.conclude(findings) if inspector else None
    except (AdapterError, SetupError) as caught:
        error = caught
    records = [finding_record(it, target.spec, path, run.against if run else None) for it in findings]
    record = target_record(target.spec, run, None, error, ops, records) | {"replays": replays}
    return with_coverage(record, account) if settings.coverage else record


def read_one_case(case: str | Mapping[str, object]) -> Case:
    """A case that was written in a program, as JSON text or as plain data."""
    try:
        values = list(parse_values(case)) if isinstance(case, str) else [plain(case)]
        if len(values) != 1:
            raise Invalid("", f"expected one JSON object, found {len(values)}")
        return read_case(values[0])
    except ValueError as error:
        raise InputError(f"the case: {error}") from None
