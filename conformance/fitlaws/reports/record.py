"""The report as plain data: what `--json` writes, and what every other form of report is drawn from."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from fitlaws.core.dialect import UNCHECKED
from fitlaws.core.law import Law
from fitlaws.core.registry import JUDGED, OPERATIONS
from fitlaws.core.wire import Data
from fitlaws.engine.check import Check
from fitlaws.engine.tally import Tally
from fitlaws.errors import AdapterError, FitlawsError, InputError
from fitlaws.formats.cases import SavedCases
from fitlaws.reports.finding import finding_record, replay_command
from fitlaws.reports.types import FindingRecord, LawRecord, LawStatus, Report, TargetRecord
from fitlaws.reports.untested import out_of_reach, untested

FORMAT = 1
NO_CASE = "no case put it to the test"


def save_case(saved: SavedCases | None, case: Data, notes: list[str]) -> Path | None:
    """A folder that cannot be written to costs the replay command, but not the finding."""
    try:
        return saved.save(case) if saved else None
    except InputError as error:
        notes.append(f"A case could not be saved: {error}")
        return None


def with_replays(finding: FindingRecord, replay: Callable[[Data], str | None]) -> FindingRecord:
    """A new finding gets a command to replay its case, and one for each of its likely forms."""
    if "note" in finding:
        return finding
    forms = [it | {"replay": replay(it["case"])} if it["unsure"] else it for it in finding["forms"]]
    return finding | {"replay": replay(finding["case"]), "forms": forms}


def _unjudged_law(check: Check, op: str, law: Law, ran: bool) -> LawRecord:
    status: LawStatus
    if reason := check.judge.unsupported(op):
        status = "unsupported"
    elif reason := law.skip(check.judge.dialects[op]):
        status = "not-applicable"
    elif reason := check.judge.dialects[op][UNCHECKED].get(law.name):
        status = "unchecked"
    else:
        status, reason = "unchecked", NO_CASE if ran else "this run left it out"
    record = LawRecord(name=law.name, operation=op, status=status, cases=0, reason=reason, findings=[])
    return record | {"required": True} if law.required and ran else record


def _law_record(
    law: LawRecord, target: TargetRecord, findings: Sequence[FindingRecord], tally: Tally
) -> LawRecord:
    name, op = law["name"], law["operation"]
    own = [it for it in findings if name in it["laws"]]
    law = law | {"cases": tally.laws[name], "findings": [it["id"] for it in own]}
    if law["status"] in ("unsupported", "not-applicable"):
        return law
    unexplained = name in tally.unsorted or (tally.broken[name] and not (own or target["against"]))
    if unexplained or any("note" not in it for it in own):
        return law | {"status": "failed", "reason": None}
    if own or tally.broken[name]:
        return law | {"status": "known", "reason": None}
    reason = next((it["cause"] for it in target["unjudged"] if it["operation"] == op), None)
    if tally.refused[op] and not tally.checked[op]:
        reason = "the system refused every case"
    if law["cases"] and not reason:
        return law | {"status": "passed", "reason": None}
    return law | {"status": "unchecked", "reason": reason or law["reason"] or NO_CASE}


def with_results(
    record: TargetRecord, findings: Sequence[FindingRecord], tally: Tally, recorded: Mapping[str, int]
) -> TargetRecord:
    """Adds to a record what was found and counted, and the status of each law that follows from that."""
    notes = [
        f"{count:,} {op} cases were refused, and so went unchecked. One said: {tally.refusals.get(op, '')}"
        for op, count in tally.refused.items()
    ]
    if tally.unsorted:
        notes.append("There are too many findings to list: some failures were not sorted.")
    findings = sorted(findings, key=lambda it: it["amounts"] == "extreme")
    record = record | {
        "checked": tally.checked.total(),
        "findings": [finding for finding in findings if "note" not in finding],
        "known": [finding for finding in findings if "note" in finding],
        "notes": record["notes"] + notes,
        "operations": {
            op: {
                "checked": checked,
                "refused": tally.refused[op],
                "recorded": recorded.get(op, 0),
                "classes": {
                    it: n * checked // tally.sampled[op] for it, n in sorted(tally.classes(op).items())
                },
            }
            for op, checked in tally.checked.items()
        },
    }
    return record | {"laws": [_law_record(law, record, findings, tally) for law in record["laws"]]}


def target_record(
    target: str,
    check: Check | None,
    saved: SavedCases | None = None,
    error: FitlawsError | None = None,
    operations: Collection[str] = OPERATIONS,
    findings: Sequence[FindingRecord] | None = None,
) -> TargetRecord:
    """One target's part of a report. New findings' cases are saved, unless `findings` are given."""
    notes: list[str] = []
    against = check.against if check else None

    def replay(case: Data, against: str | None = against) -> str | None:
        path = save_case(saved, case, notes)
        return replay_command(path, target, against) if path else None

    record: TargetRecord = {
        "target": target,
        "name": check.hello.name if check else None,
        "version": check.hello.version if check else None,
        "checked": 0,
        "seconds": round(time.monotonic() - check.started, 1) if check else 0,
        "error": None,
        "laws": [],
        "findings": [],
        "known": [],
        "fixed": [],
        "stale": [],
        "unjudged": [],
        "notes": notes,
        "operations": {},
        "against": against,
    }
    if error:
        case = error.case if isinstance(error, AdapterError) else None
        record["error"] = {
            "message": str(error),
            "case": case,
            "replay": replay(case, None) if case else None,
        }
    if check is None:
        return record
    searched = findings is None and not error
    if findings is None:
        shown = [it for it in check.findings if it.op in operations or it.failures]
        findings = [with_replays(finding_record(it, target), replay) for it in shown]
    notes += check.notes
    record["laws"] = [
        _unjudged_law(check, op, law, op in operations)
        for op, operation in JUDGED.items()
        if op in OPERATIONS or op in operations
        for law in operation.laws
    ]
    record["fixed"] = [finding_record(it, against or "") for it in check.comparison.fixes]
    record["unjudged"] = [{"operation": op, "cause": cause} for op, cause in check.unjudged.items()]
    record["stale"] = [
        {"id": it.id, "target": target, "law": it.law, "case": it.case.data} for it in check.stale
    ]
    record = with_results(record, findings, check.tally, check.rechecked)
    if searched:
        record["unjudged"] += untested(record["laws"]) + out_of_reach(check.hello.laws, operations)
    return record


def status_of(target: TargetRecord) -> int:
    """The exit status that one target's part calls for."""
    if target["error"] or target["unjudged"] or not target["checked"]:
        return 2
    failed = any(law["status"] == "failed" for law in target["laws"])
    return 1 if failed or target["findings"] or target["stale"] else 0


def run_record(command: str, targets: Sequence[TargetRecord], seed: int | None = None) -> Report:
    return {
        "format": FORMAT,
        "command": command,
        "seed": seed,
        "status": max(map(status_of, targets), default=2),
        "checked": sum(target["checked"] for target in targets),
        "findings": [it for target in targets for it in target["findings"]],
        "known": [it for target in targets for it in target["known"]],
        "fixed": [it for target in targets for it in target["fixed"]],
        "stale": [it for target in targets for it in target["stale"]],
        "targets": list(targets),
    }
