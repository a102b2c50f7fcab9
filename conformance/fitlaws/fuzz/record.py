"""A search's state as a report, in the form that `check` gives its own."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from fitlaws.core.registry import HOW_TO_LOAD, LAWS
from fitlaws.core.wire import Case, digest
from fitlaws.engine.tally import MIN_JUDGED, shortfall
from fitlaws.errors import InputError
from fitlaws.formats.cases import STATE, SavedCases
from fitlaws.fuzz.state import Counts, Progress, State
from fitlaws.fuzz.store import FILE, Store
from fitlaws.reports.record import Record, replay_command, run_record, save_case, target_record
from fitlaws.reports.text import plural
from fitlaws.reports.untested import untested


def search_record(target: str, state: State, progress: Progress, saved: SavedCases) -> Record:
    """One target's part of a report. The counts are those of `progress`."""
    record = target_record(target, None) | (state.about or {})
    record.pop("edition", None)
    least, recorded = float(record.pop("min_judged", MIN_JUDGED)), record.pop("recorded", {})
    target, against = record["target"], record["against"]
    counts, notes = progress.counts, list(record["notes"])

    def replay(case: Case) -> str | None:
        path: Path | None = saved.folder / f"{digest(case)}.json"
        if path and not path.exists():
            path = save_case(saved, case, notes)
        return replay_command(path, target, against) if path else None

    def finished(finding: Record, saves: bool) -> Record:
        keys = {finding["key"], *(key for key, kept in state.merged.items() if kept == finding["key"])}
        forms = [
            form | {"replay": replay(form["case"]) if saves and form["unsure"] else None}
            for form in finding.get("forms", ())
        ]
        return (
            {"needs": None, "evidence": None}
            | {key: value for key, value in finding.items() if key != "key"}
            | {
                name: sum(counts.get(name, {}).get(key, 0) for key in keys)
                for name in ("failures", "presumed")
            }
            | {"replay": replay(finding["case"]) if saves else None, "forms": forms}
        )

    findings = [finished(it, saves="note" not in it) for it in state.findings.values()]
    unjudged = {it["operation"]: it["cause"] for it in record["unjudged"] if "law" not in it}
    for op, sent in counts.get("sent", {}).items():
        if cause := shortfall(sent, counts.get("tested", {}).get(op, 0), least, state.refusals.get(op)):
            unjudged[op] = cause
    breakdowns: list[Record] = [
        {key: it[key] for key in ("message", "case", "times", "repeats")} | {"replay": replay(it["case"])}
        for it in state.breakdowns.values()
        if it["times"]
    ]
    errors = [it for it in breakdowns if it["repeats"] is None or it["repeats"]["failed"]]
    if state.error:
        errors.insert(0, state.error | {"replay": state.error["case"] and replay(state.error["case"])})
    notes += [_breakdown_note(breakdown) for breakdown in breakdowns]
    unshrunk = [finding["id"] for finding in findings if finding.get("unshrunk")]
    notes += [f"The shrinking of {name} was cut short. The next run takes it up." for name in unshrunk]
    notes += [f"The earlier finding {it['id']} ({it['law']}) {it['reason']}." for it in state.retired]
    for op, count in counts.get("refused", {}).items():
        said = state.refusals.get(op, "")
        notes.append(f"{count:,} {op} cases were refused, and so went unchecked. One said: {said}")
    if counts.get("unsorted"):
        notes.append("There are too many findings to list: some failures were not sorted.")
    exhausted = sorted(state.exhausted.values(), key=lambda it: (it["operation"], it["cases"]))
    for it in exhausted:
        notes.append(
            f"Exhausted {it['operation']}: {it['scope']} ({plural(it['cases'], 'case')} in the dialect)."
        )
    unknown = sorted({law for finding in findings for law in finding["laws"]} - LAWS.keys())
    notes += [f"A finding is kept for the unknown law {law}. {HOW_TO_LOAD}" for law in unknown]
    laws = [_law_record(law, counts, findings, unjudged) for law in record["laws"]]
    return record | {
        "checked": progress.checked,
        "seconds": round(progress.millis / 1000, 1),
        "error": {key: errors[0][key] for key in ("message", "case", "replay")} if errors else None,
        "operations": {
            op: _operation_record(op, counts) | {"recorded": recorded.get(op, 0)}
            for op in counts.get("checked", {})
        },
        "laws": laws,
        "findings": [finding for finding in findings if "note" not in finding],
        "known": [finding for finding in findings if "note" in finding],
        "fixed": [finished(it, saves=False) for it in state.fixed.values()],
        "unjudged": [{"operation": op, "cause": cause} for op, cause in unjudged.items()] + untested(laws),
        "notes": list(dict.fromkeys(notes)),
        "breakdowns": breakdowns,
        "exhausted": exhausted,
        "runs": state.runs,
        "timeline": [
            {"seconds": millis / 1000, "checked": checked, "findings": found, "behaviours": behaviours}
            for millis, checked, found, behaviours in progress.points
        ],
    }


def search_report(command: str, targets: Sequence[Record]) -> Record:
    """The timeline at the top is that of the target that was searched last."""
    return run_record(command, targets) | {"timeline": targets[-1]["timeline"] if targets else []}


def stored_report(folder: Path = STATE) -> Record:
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


def _breakdown_note(breakdown: Record) -> str:
    repeats, cause = breakdown["repeats"], breakdown["message"].partition("\n")[0]
    again = "Its case was not tried again"
    if repeats:
        label = "Flaky: its" if repeats["failed"] < repeats["of"] else "Its"
        again = f"{label} case did so again in {repeats['failed']} of {plural(repeats['of'], 'further run')}"
    times = plural(breakdown["times"], "time")
    return f"The adapter broke down {times}: {cause}. {again}: {breakdown['replay']}"


def _operation_record(op: str, counts: Counts) -> Record:
    """Classes are counted on a sample, and scaled to the whole."""
    checked, sampled = counts["checked"][op], counts.get("sampled", {}).get(op, 0)
    classes = sorted(counts.get(f"classes {op}", {}).items())
    return {
        "checked": checked,
        "refused": counts.get("refused", {}).get(op, 0),
        "sampled": sampled,
        "classes": {name: count * checked // sampled for name, count in classes},
    }


def _law_record(law: Record, counts: Counts, findings: Sequence[Record], unjudged: dict[str, str]) -> Record:
    if law["status"] in ("unsupported", "not-applicable"):
        return law
    name, op = law["name"], law["operation"]
    own = [finding for finding in findings if name in finding["laws"]]
    cases, status, reason = counts.get("laws", {}).get(name, 0), "unchecked", None
    if any("note" not in finding for finding in own) or name in counts.get("unsorted", {}):
        status = "failed"
    elif own:
        status = "known"
    elif op in counts.get("refused", {}) and op not in counts.get("checked", {}):
        reason = "the system refused every case"
    elif op in unjudged:
        reason = unjudged[op]
    elif cases:
        status = "passed"
    else:
        reason = law["reason"] or "no case put it to the test"
    return law | {"status": status, "cases": cases, "reason": reason, "findings": [it["id"] for it in own]}
