"""A search's state as a report, in the form that `check` gives its own."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from fitlaws.core.registry import HOW_TO_LOAD, LAWS, trusted_case
from fitlaws.core.wire import Data, digest
from fitlaws.engine.tally import Tally
from fitlaws.errors import InputError
from fitlaws.formats.cases import STATE, SavedCases
from fitlaws.formats.settings import MIN_JUDGED
from fitlaws.fuzz.state import Progress, State
from fitlaws.fuzz.store import FILE, Store
from fitlaws.reports.finding import replay_command
from fitlaws.reports.record import run_record, save_case, target_record, with_replays, with_results
from fitlaws.reports.text import plural
from fitlaws.reports.types import Breakdown, FindingRecord, Report, TargetRecord
from fitlaws.reports.untested import untested


def search_record(target: str, state: State, progress: Progress, saved: SavedCases) -> TargetRecord:
    """One target's part of a report. The counts are those of `progress`."""
    record = target_record(target, None)
    record |= state.about or record
    record.pop("edition", None)
    least, recorded = record.pop("min_judged", MIN_JUDGED), record.pop("recorded", {})
    tally, notes = Tally(progress.counts, state.refusals), list[str]()

    def replay(case: Data) -> str | None:
        stored = saved.folder / f"{digest(case)}.json"
        path = stored if stored.exists() else save_case(saved, case, notes)
        return replay_command(path, record["target"], record["against"]) if path else None

    def counted(finding: FindingRecord) -> FindingRecord:
        own: FindingRecord = {"needs": None, "evidence": None, "forms": [], **finding}
        sure = [own["case"], *(it["case"] for it in own["forms"] if not it["unsure"])]
        own["amounts"] = "extreme" if all(trusted_case(it).extreme for it in sure) else "ordinary"
        keys = {own.pop("key"), *(key for key, kept in state.merged.items() if kept == finding["key"])}
        own["failures"] = sum(tally.counts["failures"][key] for key in keys)
        own["presumed"] = sum(tally.counts["presumed"][key] for key in keys)
        return own

    findings = [with_replays(counted(it), replay) for it in state.findings.values()]
    unjudged = {it["operation"]: it["cause"] for it in record["unjudged"] if "law" not in it}
    unjudged |= {op: cause for op in tally.sent if (cause := tally.shortfall(op, least))}
    record["unjudged"] = [{"operation": op, "cause": cause} for op, cause in unjudged.items()]
    record = with_results(record, findings, tally, recorded)
    for op, operation in record["operations"].items():
        operation["sampled"] = tally.sampled[op]
    breakdowns = [it | {"replay": replay(it["case"])} for it in state.breakdowns.values() if it["times"]]
    for breakdown in breakdowns:
        del breakdown["key"]
    lasting = (it for it in breakdowns if it["repeats"] is None or it["repeats"]["failed"])
    if error := state.error or next(lasting, None):
        case = error["case"]
        record["error"] = {
            "message": error["message"],
            "case": case,
            "replay": replay(case) if case else None,
        }
    notes += [_breakdown_note(breakdown) for breakdown in breakdowns]
    unshrunk = [finding["id"] for finding in findings if finding.get("unshrunk")]
    notes += [f"The shrinking of {name} was cut short. The next run takes it up." for name in unshrunk]
    notes += [f"The earlier finding {it['id']} ({it['law']}) {it['reason']}." for it in state.retired]
    exhausted = sorted(state.exhausted.values(), key=lambda it: (it["operation"], it["cases"]))
    for it in exhausted:
        notes.append(
            f"Exhausted {it['operation']}: {it['scope']} ({plural(it['cases'], 'case')} in the dialect)."
        )
    unknown = sorted({law for finding in findings for law in finding["laws"]} - LAWS.keys())
    notes += [f"A finding is kept for the unknown law {law}. {HOW_TO_LOAD}" for law in unknown]
    record["unjudged"] += untested(record["laws"])
    return record | {
        "seconds": round(progress.millis / 1000, 1),
        "fixed": [counted(it) for it in state.fixed.values()],
        "notes": list(dict.fromkeys(record["notes"] + notes)),
        "breakdowns": breakdowns,
        "exhausted": exhausted,
        "runs": state.runs,
        "timeline": [
            {"seconds": millis / 1000, "checked": checked, "findings": found, "behaviours": behaviours}
            for millis, checked, found, behaviours in progress.points
        ],
    }


def search_report(command: str, targets: Sequence[TargetRecord]) -> Report:
    """The timeline at the top is that of the target that was searched last."""
    return run_record(command, targets) | {"timeline": targets[-1]["timeline"] if targets else []}


def stored_report(folder: Path = STATE) -> Report:
    """All that a folder holds, over all its runs."""
    records = []
    if (folder / FILE).exists():
        with closing(Store(folder)) as store:
            for target in store.targets():
                state = store.state(target)
                records.append(search_record(target, state, state.total, SavedCases(folder)))
    if not records:
        raise InputError(f"{folder / FILE}: holds no search; run `fitlaws fuzz TARGET` in this folder first")
    # A target that never started, such as a mistyped command, does not spoil the report on the others.
    return search_report("report", [record for record in records if record["runs"]] or records)


def _breakdown_note(breakdown: Breakdown) -> str:
    repeats, cause = breakdown["repeats"], breakdown["message"].partition("\n")[0]
    again = "Its case was not tried again"
    if repeats:
        label = "Flaky: its" if repeats["failed"] < repeats["of"] else "Its"
        again = f"{label} case did so again in {repeats['failed']} of {plural(repeats['of'], 'further run')}"
    times = plural(breakdown["times"], "time")
    return f"The adapter broke down {times}: {cause}. {again}: {breakdown['replay']}"
