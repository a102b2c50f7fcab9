"""The findings in a JSON report, in a state folder, or that a case file shows on a target."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import frozen

from fitlaws.core import shape
from fitlaws.core.operation import Case
from fitlaws.core.registry import known_law, read_case
from fitlaws.core.shape import items
from fitlaws.core.wire import Data, digest
from fitlaws.errors import AdapterError, InputError, Invalid
from fitlaws.formats.cases import SavedCases, read_cases
from fitlaws.formats.files import name_of, naming, read_documents
from fitlaws.formats.settings import load_settings
from fitlaws.fuzz.record import stored_report
from fitlaws.fuzz.store import FILE
from fitlaws.reports.coverage import suspect_lines
from fitlaws.reports.record import FORMAT, run_record
from fitlaws.reports.text import error_lines, plural
from fitlaws.reports.types import SuspectRecord
from fitlaws.runs.replay import replay_on
from fitlaws.targets._target import Target

Say = Callable[[str], None]


@frozen
class ExportedFinding:
    """A finding, with every field checked, since a report may have been edited or come from anyone."""

    id: str
    target: str
    system: str
    """The name and version that the adapter gave."""
    law: str
    detail: str
    lines: list[str]
    diagnosis: str
    suspects: list[str]
    case: Data
    observed: object
    expected: object
    flaky: tuple[int, int] | None
    known: bool


def gather(
    source: Path, target: str | None, ids: Sequence[str], known: bool, say: Say
) -> list[ExportedFinding]:
    """The findings with these ids or, given none, all that are new; with `known`, the baseline's too."""
    if source.is_dir():
        found = _in_folder(source, target, ids, say)
    else:
        documents = read_documents(source)
        if documents and all(isinstance(it, dict) and "findings" in it for it in documents):
            with naming(source):
                found = [finding for document in documents for finding in _in_report(document)]
        else:
            targets = _targets(target)
            cases = read_cases(documents, source)
            if not targets:
                raise InputError(
                    f"{name_of(source)}: holds cases, not findings; name a --target to judge them"
                )
            found, known = _replayed(cases, targets, say), True
    found = list({(it.target, it.id): it for it in found if target in (None, it.target)}.values())
    return _choose(found, ids, known, name_of(source) + (f" on {target}" if target else ""))


def _choose(
    found: list[ExportedFinding], ids: Sequence[str], known: bool, where: str
) -> list[ExportedFinding]:
    if not found:
        raise InputError(f"{where}: there is no finding to export")
    names = {finding.id for finding in found}
    for name in ids:
        if name not in names:
            raise InputError(f"{where}: no finding has the id {name!r}; {shape.suggestion(name, names)}")
    chosen = [it for it in found if (it.id in ids if ids else known or not it.known)]
    if not chosen:
        raise InputError(
            f"{where}: every finding is known; add --known, or an --id: {', '.join(sorted(names))}"
        )
    return chosen


def _targets(target: str | None) -> Sequence[str]:
    return [target] if target else load_settings().targets


def _in_folder(folder: Path, target: str | None, ids: Sequence[str], say: Say) -> list[ExportedFinding]:
    """A fuzz run keeps whole findings. A check keeps only their cases, which must be judged again."""
    found = _in_report(stored_report(folder)) if (folder / FILE).exists() else []
    cases, notes = SavedCases(folder).load()
    for note in notes:
        say(note)
    covered = {digest(it.case) for it in found if target in (None, it.target)}
    others = [case for case in cases if digest(case.data) not in covered]
    if not others or (ids and set(ids) <= {it.id for it in found if target in (None, it.target)}):
        return found
    if targets := _targets(target):
        return _replayed(others, targets, say) + found
    advice = f"{folder}: name a --target on which to judge its {plural(len(others), 'saved case')}"
    if not found:
        raise InputError(advice)
    say(advice)
    return found


def _replayed(cases: list[Case], targets: Sequence[str], say: Say) -> list[ExportedFinding]:
    records = [replay_on(Target(spec), cases, None, load_settings(), True, say) for spec in targets]
    for record in records:
        if record["error"]:
            raise AdapterError("\n".join(error_lines(record)))
        for detail in dict.fromkeys(it["detail"] for it in record["replays"] if it["status"] == "unchecked"):
            say(f"A case went unchecked on {record['target']}: {detail}")
    return _in_report(run_record("replay", records))


def _in_report(value: object) -> list[ExportedFinding]:
    report = shape.mapping(value, "")
    if report.get("format") != FORMAT:
        raise shape.wrong(
            "format", f"{FORMAT}, the report format that this release reads", report.get("format")
        )
    systems = {}
    for target, place in items(report, "targets", ""):
        words = [_text(shape.mapping(target, place), key, place) for key in ("target", "name", "version")]
        systems[words[0]] = " ".join(filter(None, words[1:]))
    return [
        _read_finding(shape.mapping(finding, place), place, systems, key == "known")
        for key in ("findings", "known")
        for finding, place in items(report, key, "")
    ]


def _text(data: dict[str, object], key: str, place: str) -> str:
    return "" if data.get(key) is None else shape.text(data[key], f"{place}.{key}")


def _read_suspect(value: object, place: str) -> SuspectRecord:
    data = shape.mapping(value, place)
    return {
        "file": shape.text(data.get("file"), f"{place}.file"),
        "line": shape.whole(data.get("line"), f"{place}.line"),
        "source": _text(data, "source", place),
        "changed": data.get("changed") is True,
    }


def _read_finding(
    finding: dict[str, object], place: str, systems: dict[str, str], known: bool
) -> ExportedFinding:
    try:
        case = read_case(finding.get("case")).data
    except Invalid as error:
        raise Invalid(f"{place}.case", str(error)) from None
    target = shape.text(finding.get("target"), f"{place}.target")
    flaky = None
    if finding.get("flaky") is not None:
        counts = shape.record(finding["flaky"], f"{place}.flaky", ["failed", "of"])
        failed, runs = (shape.whole(counts[key], f"{place}.flaky.{key}") for key in ("failed", "of"))
        flaky = failed, runs
    return ExportedFinding(
        id=_text(finding, "id", place) or digest(case),
        target=target,
        system=systems.get(target) or target,
        law=known_law(finding.get("law"), f"{place}.law"),
        detail=_text(finding, "detail", place),
        lines=[shape.text(*item) for item in items(finding, "lines", place)],
        diagnosis=_text(finding, "diagnosis", place),
        suspects=suspect_lines([_read_suspect(*item) for item in items(finding, "suspects", place)]),
        case=case,
        observed=finding.get("observed"),
        expected=finding.get("expected"),
        flaky=flaky,
        known=known,
    )
