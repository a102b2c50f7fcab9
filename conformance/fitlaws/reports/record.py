"""The report as plain data: what `--json` writes, and what every other form of report is drawn from."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from pathlib import Path

from fitlaws.core.operation import Law
from fitlaws.core.wire import Case
from fitlaws.domains import JUDGED, OPERATIONS
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.errors import AdapterError, FitlawsError, InputError
from fitlaws.formats.cases import SavedCases
from fitlaws.reports.finding import Record, finding_record, replay_command
from fitlaws.reports.untested import out_of_reach, untested

__all__ = ["Record", "finding_record", "replay_command"]

FORMAT = 1


def _law_record(check: Check, op: str, law: Law, findings: Sequence[Record], ran: bool) -> Record:
    tally = check.tally
    own = [finding for finding in findings if law.name in finding["laws"]]
    reason = check.judge.unsupported(op)
    if reason:
        status = "unsupported"
    elif reason := law.excuse(check.judge.dialects[op]):
        status = "not-applicable"
    elif any("note" not in it for it in own) or law.name in check.triage.unsorted:
        status = "failed"
    elif own or (tally.broken[law.name] and check.against):
        status = "known"
    elif tally.broken[law.name]:
        status = "failed"
    elif op in check.unjudged:
        status, reason = "unchecked", check.unjudged[op]
    elif tally.held[law.name]:
        status = "passed"
    else:
        status, reason = "unchecked", "no case put it to the test" if ran else "this run left it out"
    if status == "unchecked" and tally.refused[op] and not tally.checked[op]:
        reason = "the system refused every case"
    return {
        "name": law.name,
        "operation": op,
        "status": status,
        "cases": tally.held[law.name] + tally.broken[law.name],
        "reason": reason,
        "findings": [finding["id"] for finding in own],
    } | ({"required": True} if law.required and ran else {})


def save_case(saved: SavedCases | None, case: Case, notes: list[str]) -> Path | None:
    """A folder that cannot be written to costs the replay command, but not the finding."""
    try:
        return saved.save(case) if saved else None
    except InputError as error:
        notes.append(f"A case could not be saved: {error}")
        return None


def _saved_record(
    finding: Finding, target: str, check: Check, saved: SavedCases | None, notes: list[str]
) -> Record:
    """The cases of a new finding are saved, each with a command to replay it."""
    saved = saved if finding.is_new else None
    record = finding_record(finding, target, save_case(saved, finding.verdict.case, notes), check.against)
    for form in record["forms"]:
        if form["unsure"] and (path := save_case(saved, form["case"], notes)):
            form["replay"] = replay_command(path, target, check.against)
    return record


def target_record(
    target: str,
    check: Check | None,
    saved: SavedCases | None = None,
    error: FitlawsError | None = None,
    operations: Collection[str] = OPERATIONS,
    findings: Sequence[Record] | None = None,
) -> Record:
    """One target's part of a report. New findings' cases are saved, unless `findings` are given."""
    record: Record = {
        "target": target,
        "name": None,
        "version": None,
        "checked": 0,
        "seconds": 0,
        "error": None,
    }
    record |= {key: [] for key in ("laws", "findings", "known", "fixed", "stale", "unjudged", "notes")}
    record |= {"operations": {}, "against": check.against if check else None}
    notes = record["notes"]
    if error:
        case = error.case if isinstance(error, AdapterError) else None
        path = save_case(saved, case, notes) if case else None
        record["error"] = {
            "message": str(error),
            "case": case,
            "replay": path and replay_command(path, target),
        }
    if check is None:
        return record
    searched = findings is None and not error
    if findings is None:
        findings = [
            _saved_record(it, target, check, saved, notes)
            for it in check.findings
            if it.verdict.case["op"] in operations or it.failures
        ]
    tally = check.tally
    notes += check.notes
    for op, count in tally.refused.items():
        notes.append(
            f"{count} {op} cases were refused, and so went unchecked. One said: {tally.refusals[op]}"
        )
    if check.triage.unsorted:
        notes.append("There are too many findings to list: some failures were not sorted.")
    record |= {
        "name": check.hello.name,
        "version": check.hello.version,
        "checked": tally.checked.total(),
        "seconds": round(time.monotonic() - check.started, 1),
        "operations": {
            op: {
                "checked": count,
                "refused": tally.refused[op],
                "recorded": check.rechecked.get(op, 0),
                "classes": dict(sorted(tally.classes[op].items())),
            }
            for op, count in tally.checked.items()
        },
        "laws": [
            _law_record(check, op, law, findings, op in operations)
            for op, operation in JUDGED.items()
            if op in OPERATIONS or op in operations
            for law in operation.laws
        ],
        "findings": [finding for finding in findings if "note" not in finding],
        "known": [finding for finding in findings if "note" in finding],
        "fixed": [finding_record(it, check.against or "") for it in check.fixed],
        "unjudged": [{"operation": op, "cause": cause} for op, cause in check.unjudged.items()],
        "stale": [{"id": it.id, "target": target, "law": it.law, "case": it.case} for it in check.stale],
    }
    if searched:
        record["unjudged"] += untested(record["laws"]) + out_of_reach(check.hello.laws, operations)
    return record


def status_of(target: Record) -> int:
    """The exit status that one target's part calls for."""
    if target["error"] or target["unjudged"] or not target["checked"]:
        return 2
    failed = any(law["status"] == "failed" for law in target["laws"])
    return 1 if failed or target["findings"] or target["stale"] else 0


def run_record(command: str, targets: Sequence[Record], seed: int | None = None) -> Record:
    keys = ("findings", "known", "fixed", "stale")
    lists = {key: [it for target in targets for it in target[key]] for key in keys}
    return {
        "format": FORMAT,
        "command": command,
        "seed": seed,
        "status": max(map(status_of, targets), default=2),
        "checked": sum(target["checked"] for target in targets),
        **lists,
        "targets": list(targets),
    }
