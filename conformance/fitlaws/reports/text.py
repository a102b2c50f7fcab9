"""Reports as plain lines, for terminals, logs and test failures."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from fitlaws.wire import show

Record = dict[str, Any]

# Control characters, line and paragraph separators, direction overrides, and what is not text at all.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKS = {"passed": "ok", "failed": "FAIL", "known": "known"}


def safe(line: str) -> str:
    """One line in which nothing can move the cursor or reorder the text."""
    return UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), line)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def finding_lines(finding: Record) -> list[str]:
    known = "note" in finding
    lines = [finding["meaning"], *finding["lines"], f"→ {finding['detail']}"]
    if finding["diagnosis"]:
        lines.append(finding["diagnosis"])
    if flaky := finding["flaky"]:
        lines.append(f"Flaky: this case failed {flaky['failed']} of {flaky['of']} further runs.")
    if others := [law for law in finding["laws"] if law != finding["law"]]:
        lines.append(f"The same fault breaks {', '.join(others)}.")
    if known:
        lines.append(f"Known as {finding['id']}: {finding['note']} {finding['link']}".rstrip())
    elif finding["replay"]:
        lines.append(finding["replay"])
    head = f"{'KNOWN' if known else 'FAIL'} {finding['law']}   {finding['target']}"
    return [safe(line) for line in [head, *(f"  {line}" for line in lines)]]


def stale_lines(entry: Record) -> list[str]:
    head = f"STALE {entry['id']}   {entry['target']}"
    advice = f"  Its case no longer breaks {entry['law']}. Remove the entry, or run with --update-baseline."
    return [safe(head), advice]


def error_lines(target: Record) -> list[str]:
    error = target["error"]
    first, *rest = error["message"].split("\n")
    lines = [f"ERROR {target['target']}: {first}", *rest]
    if error["case"]:
        lines.append(f"The case: {show(error['case'], 1000)}")
    return [safe(line) for line in [*lines, *filter(None, [error["replay"]])]]


def law_lines(target: Record, verbose: bool) -> Iterator[str]:
    """A line for each law. Whole operations that did not run take one line between them."""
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
            for law in own:
                mark = _MARKS.get(law["status"], "-")
                note = plural(law["cases"], "case") if mark != "-" else f"{law['status']}: {law['reason']}"
                note = note.replace("not-applicable", "not applicable")
                yield safe(f"  {mark:<5} {law['name']:<{width}}  {note}")
            if verbose and op in target["operations"]:
                yield from _class_lines(target["operations"][op])
    yield from (f"  -     {', '.join(ops)}: {reason}" for reason, ops in skipped.items())


def _class_lines(operation: Record) -> Iterator[str]:
    for name, count in operation["classes"].items():
        yield f"          {count / operation['checked']:6.1%}  {name}"


def summary_line(target: Record) -> str:
    counts = Counter(law["status"] for law in target["laws"])
    names = {"passed": "passed", "failed": "failed", "known": "with known faults", "unchecked": "unchecked"}
    names |= {"not-applicable": "not applicable", "unsupported": "unsupported"}
    laws = ", ".join(f"{counts[status]} {name}" for status, name in names.items() if counts[status])
    parts = [plural(len(target["findings"]), "finding")]
    parts += [f"{len(target[key])} {key}" for key in ("known", "stale") if target[key]]
    outcome = "could not be judged" if target["error"] else ", ".join(parts)
    if not target["checked"]:
        return safe(
            f"{target['target']}: {'could not be judged' if target['error'] else 'nothing was checked'}."
        )
    effort = f"{plural(target['checked'], 'case')}, {target['seconds']} s"
    return safe(f"{target['target']}: {outcome} ({effort}). Laws: {laws}.")


def target_lines(target: Record, verbose: bool = False) -> Iterator[str]:
    """All about one target but its error, which belongs on standard error."""
    if target["laws"]:
        about = " ".join(filter(None, [target["name"], target["version"]]))
        yield safe(target["target"] + (f" ({about})" if about != target["target"] else ""))
        yield from law_lines(target, verbose)
        yield ""
    for finding in target["findings"] + (target["known"] if verbose else []):
        yield from [*finding_lines(finding), ""]
    if target["known"] and not verbose:
        yield from (safe(f"KNOWN {it['id']}: {it['note']}") for it in target["known"])
        yield ""
    for entry in target["stale"]:
        yield from [*stale_lines(entry), ""]
    if presumed := sum(finding["presumed"] for finding in target["known"]):
        yield f"{plural(presumed, 'failure')} resembled known faults, and went unshrunk for want of budget."
    yield from map(safe, target["notes"])
    yield summary_line(target)
