"""What `fitlaws probe` found, as plain data and as lines. docs/probe.md describes the data."""

from collections.abc import Callable, Iterator
from typing import TypedDict

from fitlaws.core.probe import Status
from fitlaws.core.wire import Data, show
from fitlaws.engine.probe import Reading
from fitlaws.reports.finding import observed
from fitlaws.reports.layout import json_lines
from fitlaws.reports.text import safe

_CASES_KEPT = 4
_HEADINGS = {
    "sure": "It seems to have these choices:",
    "unknown": "Cannot tell:",
    "question": "Questions. Each answer may be a fault, so declare the value only if it is on purpose:",
}


class Evidence(TypedDict):
    case: Data
    observed: object
    lines: list[str]
    replay: str | None


class ChoiceRecord(TypedDict):
    choice: str
    operations: list[str]
    status: Status
    value: object
    why: str
    declared: object
    differs: bool
    evidence: list[Evidence]


class ProbeReport(TypedDict):
    format: int
    command: str
    target: str
    dialect: Data
    choices: list[ChoiceRecord]
    cannot_tell: list[str]
    not_probed: list[str]
    notes: list[str]


def choice_records(readings: list[Reading], replay: Callable[[Data], str | None]) -> list[ChoiceRecord]:
    """Operations that agree share a record, with the evidence of the last."""
    groups: dict[str, list[Reading]] = {}
    for it in readings:
        groups.setdefault(
            show([it.probe.choice.name, it.guess.status, it.guess.value, it.declared]), []
        ).append(it)
    return [_record(it[-1], [each.op for each in it], replay) for it in groups.values()]


def _record(reading: Reading, ops: list[str], replay: Callable[[Data], str | None]) -> ChoiceRecord:
    guess, both = reading.guess, (reading.suggested, reading.declared)
    cases = list({case.text: (case, answer) for case, answer in reversed(reading.asked)}.values())
    new, old = (sorted(it) if isinstance(it, list) else it for it in both)
    return {
        "choice": reading.probe.choice.name,
        "operations": ops,
        "status": guess.status,
        "value": guess.value,
        "why": guess.why,
        "declared": reading.declared,
        "differs": new != old,
        "evidence": [
            {
                "case": case.data,
                "observed": observed(answer),
                "lines": case.operation.describe(case, answer, None),
                "replay": replay(case.data),
            }
            for case, answer in cases[:_CASES_KEPT]
        ],
    }


def _choice_lines(it: ChoiceRecord) -> Iterator[str]:
    value = "" if it["value"] is None and it["status"] != "sure" else f": {show(it['value'])}"
    value += "?" * (it["status"] == "question")
    yield f"  {it['choice']}{value}  ({', '.join(it['operations'])}) {it['why']}"
    if it["differs"]:
        fate = "differs" if it["status"] == "sure" else "is not carried over"
        yield f"    The declaration, {show(it['declared'])}, {fate}."
    for case in it["evidence"][:1]:
        answer = [f"→ {show(case['observed'], 300)}"] * (not isinstance(case["observed"], list))
        yield from (f"      {line}" for line in filter(None, [*case["lines"], *answer, case["replay"]]))


def probe_lines(report: ProbeReport) -> Iterator[str]:
    for status, heading in _HEADINGS.items():
        if own := [it for it in report["choices"] if it["status"] == status]:
            yield from [heading, *(safe(line) for it in own for line in _choice_lines(it)), ""]
    yield from map(safe, report["notes"])
    yield f"Not probed, and left as declared: {', '.join(report['not_probed'])}."
    yield safe(f"Suggested dialect for {report['target']}. Nothing was applied; confirm each choice first:")
    yield from json_lines(report["dialect"])
