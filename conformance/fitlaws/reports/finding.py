"""A finding as plain data."""

from __future__ import annotations

from pathlib import Path

from fitlaws.core import codec
from fitlaws.core.law import Failure
from fitlaws.core.registry import LAWS
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import digest
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import Form
from fitlaws.formats.baseline import Signature
from fitlaws.reports.layout import shell_line
from fitlaws.reports.types import FailureRecord, FindingRecord, FormRecord


def replay_command(path: Path, target: str, against: str | None = None) -> str:
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    name = f"./{shown}" if str(shown).startswith("-") else str(shown)
    return shell_line(["fitlaws", "replay", name, target, *(["--against", against] if against else [])])


def observed(answer: object) -> object:
    return {"error": codec.write(answer)} if isinstance(answer, Failure) else codec.write(answer)


def _failure_record(verdict: Verdict) -> FailureRecord:
    violation = verdict.violation
    return {
        "law": verdict.law,
        "symptom": violation.symptom,
        "detail": violation.detail,
        "step": violation.step,
        "case": verdict.case.data,
        "observed": observed(verdict.answer),
        "lines": verdict.operation.describe(verdict.case, verdict.answer, violation),
    }


def form_in(record: FormRecord) -> Form:
    """The form that an item of a finding's `forms` describes."""
    needs, has = frozenset(record["needs"]), frozenset(record["has"])
    return Form(record["law"], record["symptom"], record["crash"], needs, has)


def finding_record(
    finding: Finding, target: str, path: Path | None = None, against: str | None = None
) -> FindingRecord:
    verdict, entry, diagnosis = finding.verdict, finding.entry, finding.diagnosis
    signatures = dict.fromkeys([*finding.signatures, *map(Signature.of, finding.forms.values())])
    record: FindingRecord = {
        "id": entry.id if entry else digest(verdict.case.data),
        "target": target,
        **_failure_record(verdict),  # type: ignore[typeddict-item]  # mypy wants it to have the optional keys.
        "meaning": LAWS[verdict.law].meaning,
        "expected": codec.write(verdict.violation.expected),
        "diagnosis": str(diagnosis) if diagnosis else None,
        "mutants": list(diagnosis.mutants) if diagnosis else [],
        "amounts": "extreme" if finding.extreme else "ordinary",
        "needs": finding.needs,
        "evidence": str(finding.evidence) if finding.evidence else None,
        "laws": [law for law in LAWS if law in finding.laws],
        "traits": sorted(Signature.of(verdict).needs),
        "covers": [signature.data() for signature in signatures],
        "forms": [
            {
                **_failure_record(own),
                "crash": form.crash,
                "needs": sorted(form.needs),
                "has": sorted(form.has),
                "unsure": form in finding.unsure,
                "replay": None,
            }
            for form, own in finding.forms.items()
        ],
        "failures": finding.failures,
        "presumed": finding.presumed,
        "flaky": {"failed": finding.repeats[0], "of": finding.repeats[1]} if finding.repeats else None,
        "replay": replay_command(path, target, against) if path else None,
    }
    if finding.forms and (disturbances := finding.form.disturbances & verdict.traits):
        record["disturbances"] = sorted(disturbances)
    if finding.suspects is not None:
        record["suspects"] = [
            {"file": it.file, "line": it.line, "source": it.source, "changed": it.changed}
            for it in finding.suspects
        ]
    if entry:
        record["note"], record["link"] = entry.note, entry.link
    elif finding.excuse:
        record["note"], record["link"] = finding.excuse, ""
    elif finding.explained_by:
        record["explained_by"] = finding.explained_by
    return record
