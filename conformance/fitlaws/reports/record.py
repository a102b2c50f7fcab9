"""The report as plain data: what `--json` writes, and what every other form of report is drawn from."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from fitlaws.baseline import signature_data
from fitlaws.cases import SavedCases
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding, Signature
from fitlaws.errors import AdapterError, FitlawsError, InputError
from fitlaws.operation import Failure, Law
from fitlaws.operations import JUDGED, LAWS, OPERATIONS
from fitlaws.reports.layout import shell_line
from fitlaws.wire import Case, digest

Record: TypeAlias = dict[str, Any]

FORMAT = 1


def replay_command(path: Path, target: str) -> str:
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    name = f"./{shown}" if str(shown).startswith("-") else str(shown)
    return shell_line(["fitlaws", "replay", name, target])


def observed(answer: Any) -> Any:
    return (
        {"error": {"type": answer.type, "message": answer.message}} if isinstance(answer, Failure) else answer
    )


def finding_record(finding: Finding, target: str, path: Path | None = None) -> Record:
    verdict, entry, diagnosis = finding.verdict, finding.entry, finding.diagnosis
    violation = verdict.violation
    record = {
        "id": entry.id if entry else digest(verdict.case),
        "target": target,
        "law": verdict.law,
        "meaning": LAWS[verdict.law].meaning,
        "symptom": violation.symptom,
        "detail": violation.detail,
        "step": violation.step,
        "case": verdict.case,
        "observed": observed(verdict.answer),
        "expected": violation.expected,
        "lines": verdict.operation.describe(verdict.case, verdict.answer, violation),
        "diagnosis": str(diagnosis) if diagnosis else None,
        "mutants": list(diagnosis.mutants) if diagnosis else [],
        "laws": [law for law in LAWS if law in finding.laws],
        "traits": sorted(Signature.of(verdict).needs),
        "covers": [signature_data(signature) for signature in finding.signatures],
        "failures": finding.failures,
        "presumed": finding.presumed,
        "flaky": dict(zip(("failed", "of"), finding.repeats, strict=True)) if finding.repeats else None,
        "replay": replay_command(path, target) if path else None,
    }
    return record | {"note": entry.note, "link": entry.link} if entry else record


def _law_record(check: Check, op: str, law: Law, findings: Sequence[Record], ran: bool) -> Record:
    tally = check.tally
    own = [finding for finding in findings if law.name in finding["laws"]]
    reason = check.judge.unsupported(op)
    if reason:
        status = "unsupported"
    elif reason := law.excuse(check.judge.dialects[op]):
        status = "not-applicable"
    elif any("note" not in it for it in own) or (tally.broken[law.name] and not own):
        status = "failed"
    elif own:
        status = "known"
    elif tally.held[law.name]:
        status = "passed"
    else:
        status, reason = "unchecked", "no case put it to the test" if ran else "this run left it out"
        if tally.refused[op] and not tally.checked[op]:
            reason = "the system refused every case"
    return {
        "name": law.name,
        "operation": op,
        "status": status,
        "cases": tally.held[law.name] + tally.broken[law.name],
        "reason": reason,
        "findings": [finding["id"] for finding in own],
    }


def save_case(saved: SavedCases | None, case: Case, notes: list[str]) -> Path | None:
    """A folder that cannot be written to costs the replay command, but not the finding."""
    try:
        return saved.save(case) if saved else None
    except InputError as error:
        notes.append(f"A case could not be saved: {error}")
        return None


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
    record |= {key: [] for key in ("laws", "findings", "known", "stale", "notes")} | {"operations": {}}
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
    if findings is None:
        findings = [
            finding_record(it, target, None if it.entry else save_case(saved, it.verdict.case, notes))
            for it in check.triage.findings
            if it.verdict.case["op"] in operations or it.failures
        ]
    tally = check.tally
    notes += check.notes
    for op, count in tally.refused.items():
        notes.append(
            f"{count} {op} cases were refused, and so went unchecked. One said: {tally.refusals[op]}"
        )
    if check.triage.unsorted:
        notes.append(
            f"There are too many findings to list: {check.triage.unsorted} failures were not sorted."
        )
    return record | {
        "name": check.hello.name,
        "version": check.hello.version,
        "checked": tally.checked.total(),
        "seconds": round(time.monotonic() - check.started, 1),
        "operations": {
            op: {
                "checked": count,
                "refused": tally.refused[op],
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
        "stale": [{"id": it.id, "target": target, "law": it.law, "case": it.case} for it in check.stale],
    }


def status_of(target: Record) -> int:
    """The exit status that one target's part calls for."""
    if target["error"] or not target["checked"]:
        return 2
    failed = any(law["status"] == "failed" for law in target["laws"])
    return 1 if failed or target["findings"] or target["stale"] else 0


def run_record(command: str, targets: Sequence[Record], seed: int | None = None) -> Record:
    lists = {key: [it for target in targets for it in target[key]] for key in ("findings", "known", "stale")}
    return {
        "format": FORMAT,
        "command": command,
        "seed": seed,
        "status": max(map(status_of, targets), default=2),
        "checked": sum(target["checked"] for target in targets),
        **lists,
        "targets": list(targets),
    }
