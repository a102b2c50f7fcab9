"""Reports as plain lines, for terminals, logs and test failures."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from fitlaws.core.registry import TRAITS
from fitlaws.core.wire import digest, show
from fitlaws.reports.coverage import coverage_lines, suspect_lines
from fitlaws.reports.types import FindingRecord, FormRecord, OperationRecord, StaleRecord, TargetRecord

# Control characters, line and paragraph separators, direction overrides, and what is not text at all.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMS_SHOWN = 3
_MARKS = {"passed": "ok", "failed": "FAIL", "known": "known"}


def safe(line: str) -> str:
    """One line in which nothing can move the cursor or reorder the text."""
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), line)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unsure_forms(finding: FindingRecord) -> list[FormRecord]:
    return [form for form in finding.get("forms", ()) if form["unsure"]]


def choice_advice(finding: FindingRecord) -> str | None:
    for name, value in finding.get("explained_by", {}).items():
        return f"If the system does this on purpose, declare `{name}: {show(value)}`."
    return None


def _form_lines(finding: FindingRecord, verbose: bool) -> Iterator[str]:
    forms = unsure_forms(finding)
    if forms:
        yield f"Likely the same fault, in {plural(len(forms), 'other form')}:"
    for form in forms if verbose else forms[:_FORMS_SHOWN]:
        yield f"  {form['law']}: {form['detail']}"
        yield from (f"    {line}" for line in filter(None, [*form["lines"] * verbose, form["replay"]]))
    if len(forms) > _FORMS_SHOWN and not verbose:
        yield f"  … and {len(forms) - _FORMS_SHOWN} more; -v shows them all."


def cause(finding: FindingRecord) -> str | None:
    """The diagnosis with the disturbances that the failure needs, or else all that it needs."""
    needed = [TRAITS[it].words if it in TRAITS else it for it in finding.get("disturbances", ())]
    if finding["diagnosis"] and needed:
        return f"{finding['diagnosis']} It needs {' and '.join(needed)}."
    return finding["diagnosis"] or finding.get("needs")


def finding_lines(finding: FindingRecord, verbose: bool = False, word: str | None = None) -> list[str]:
    known = "note" in finding
    lines = [finding["meaning"], *finding["lines"], f"→ {finding['detail']}"]
    lines += filter(None, [cause(finding), finding.get("evidence")])
    lines.append(f"Shown {'only by extreme' if finding['amounts'] == 'extreme' else 'by ordinary'} amounts.")
    lines += filter(None, [choice_advice(finding)])
    if flaky := finding["flaky"]:
        lines.append(f"Flaky: this case failed {flaky['failed']} of {flaky['of']} further runs.")
    if suspects := suspect_lines(finding.get("suspects", [])):
        lines += ["Suspects, the likeliest first:", *(f"  {line}" for line in suspects)]
    if others := [law for law in finding["laws"] if law != finding["law"]]:
        lines.append(f"The same fault breaks {', '.join(others)}.")
    if known:
        lines.append(f"Known as {finding['id']}: {finding['note']} {finding['link']}".rstrip())
    elif finding["replay"]:
        lines.append(finding["replay"])
    lines += _form_lines(finding, verbose)
    head = f"{word or ('KNOWN' if known else 'FAIL')} {finding['law']}   {finding['target']}"
    return [safe(line) for line in [head, *(f"  {line}" for line in lines)]]


def fixed_lines(target: TargetRecord) -> Iterator[str]:
    for finding in target["fixed"]:
        yield from [*finding_lines(finding, word="FIXED"), ""]


def _known_line(finding: FindingRecord, against: str | None) -> str:
    note = finding["note"]
    if against and finding["id"] == digest(finding["case"]):  # No entry names it.
        note = f"{finding['law']}: {finding['detail']}. {note}"
    forms = unsure_forms(finding)
    more = f" (likely also {plural(len(forms), 'other form')}, which -v shows)" if forms else ""
    more += " (extreme amounts only)" * (finding["amounts"] == "extreme")
    return safe(f"KNOWN {finding['id']}: {note}{more}")


def unjudged_lines(target: TargetRecord) -> list[str]:
    return [
        safe(f"UNJUDGED {it['operation']}   {target['target']}: {it['cause']}") for it in target["unjudged"]
    ]


def stale_lines(entry: StaleRecord) -> list[str]:
    head = f"STALE {entry['id']}   {entry['target']}"
    advice = f"  Its case no longer breaks {entry['law']}. Remove the entry, or run with --update-baseline."
    return [safe(head), advice]


def error_lines(target: TargetRecord) -> list[str]:
    if not (error := target["error"]):
        return []
    first, *rest = error["message"].split("\n")
    lines = [f"ERROR {target['target']}: {first}", *rest]
    if error["case"]:
        lines.append(f"The case: {show(error['case'], 1000)}")
    return [safe(line) for line in [*lines, *filter(None, [error["replay"]])]]


def law_lines(target: TargetRecord, verbose: bool) -> Iterator[str]:
    """A line for each law. Whole operations that did not run share a line, as do the laws of a feature."""
    laws = target["laws"]
    width = max((len(law["name"]) for law in laws), default=0)
    skipped: dict[str, list[str]] = {}
    for op, group in groupby(laws, key=lambda law: law["operation"]):
        own = list(group)
        if all(law["status"] == "unsupported" for law in own):
            skipped.setdefault("unsupported by the adapter", []).append(op)
        elif op not in target["operations"] and not any(law["findings"] for law in own):
            reason = next(law["reason"] for law in own if law["status"] == "unchecked")
            skipped.setdefault(f"unchecked, as {reason}", []).append(op)
        else:
            reasons = Counter(law["reason"] for law in own if law["status"] == "not-applicable")
            folded = {reason: count for reason, count in reasons.items() if count > 2 and not verbose}
            for law in (it for it in own if it["reason"] not in folded):
                mark = _MARKS.get(law["status"], "-")
                note = plural(law["cases"], "case") if mark != "-" else f"{law['status']}: {law['reason']}"
                note = note.replace("not-applicable", "not applicable")
                yield safe(f"  {mark:<5} {law['name']:<{width}}  {note}")
            for why, count in folded.items():
                yield safe(f"  -     {f'{count} laws of {op}':<{width}}  not applicable: {why}")
            if verbose and op in target["operations"]:
                yield from _class_lines(target["operations"][op])
    yield from (f"  -     {', '.join(ops)}: {reason}" for reason, ops in skipped.items())


def _class_lines(operation: OperationRecord) -> Iterator[str]:
    for name, count in operation["classes"].items():
        yield f"          {count / operation['checked']:6.1%}  {name}"


def summary_line(target: TargetRecord) -> str:
    counts = Counter[str](law["status"] for law in target["laws"])
    names = {"passed": "passed", "failed": "failed", "known": "with known faults", "unchecked": "unchecked"}
    names |= {"not-applicable": "not applicable", "unsupported": "unsupported"}
    laws = ", ".join(f"{counts[status]} {name}" for status, name in names.items() if counts[status])
    parts = [plural(len(target["findings"]), "finding")]
    others = {"known": len(target["known"]), "fixed": len(target["fixed"]), "stale": len(target["stale"])}
    parts += [f"{count} {word}" for word, count in others.items() if count]
    parts += [f"no verdict on {it['operation']}" for it in target["unjudged"]]
    outcome = "could not be judged" if target["error"] else ", ".join(parts)
    if not target["checked"]:
        return safe(
            f"{target['target']}: {'could not be judged' if target['error'] else 'nothing was checked'}."
        )
    effort = f"{plural(target['checked'], 'case')}, {target['seconds']} s"
    return safe(f"{target['target']}: {outcome} ({effort}). Laws: {laws}.")


def target_lines(target: TargetRecord, verbose: bool = False) -> Iterator[str]:
    """All about one target but its error, which belongs on standard error."""
    if target["laws"]:
        about = " ".join(filter(None, [target["name"], target["version"]]))
        against = f" against {target['against']}" if target["against"] else ""
        yield safe(target["target"] + (f" ({about})" if about != target["target"] else "") + against)
        yield from law_lines(target, verbose)
        yield ""
    for finding in target["findings"] + (target["known"] if verbose else []):
        yield from [*finding_lines(finding, verbose), ""]
    yield from fixed_lines(target)
    if target["known"] and not verbose:
        yield from (_known_line(it, target["against"]) for it in target["known"])
        yield ""
    for entry in target["stale"]:
        yield from [*stale_lines(entry), ""]
    if "coverage" in target:
        yield from [*map(safe, coverage_lines(target["coverage"], verbose)), ""]
    if presumed := sum(finding["presumed"] for finding in target["known"]):
        yield f"{plural(presumed, 'failure')} resembled known faults, and went unshrunk for want of budget."
    if recorded := sum(it.get("recorded", 0) for it in target["operations"].values()):
        yield f"{plural(recorded, 'case')} that passed when the baseline was written ran again."
    yield from map(safe, target["notes"])
    yield from unjudged_lines(target)
    yield summary_line(target)
