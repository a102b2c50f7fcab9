"""What a case made the system do, as a few marks. A case with a mark never seen before is worth keeping.

The marks come from requests and answers alone, so they guide the search on an adapter in any language.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

from fitlaws.core.operation import Failure
from fitlaws.core.verdict import Verdict
from fitlaws.core.wire import Case


def marks(verdict: Verdict, classes: Iterable[str]) -> set[int]:
    """Each class of input with the sort of answer it got, the laws that had a say, and a history's turns."""
    case, answer = verdict.case, verdict.answer
    outcome = verdict.key if verdict.broken else _outline(answer)
    names = [f"{name} {outcome}" for name in classes]
    names.append(" ".join(sorted(verdict.held)))
    if case["op"] == "history" and not isinstance(answer, Failure):
        names += _turns(case, answer)
    start = crc32(case["op"].encode())
    return {crc32(name.encode(errors="replace"), start) for name in names}


def _outline(answer: object) -> object:
    if isinstance(answer, Failure):
        return answer.type
    if isinstance(answer, dict):
        return len(answer).bit_length(), any(answer.values())
    return len(answer).bit_length() if isinstance(answer, list) else answer is True


def _turns(case: Case, answer: list[dict[str, Any]]) -> Iterator[str]:
    """Each event with its effect: beside the one before it, and beside how full the cluster was."""
    last, running, waiting = "", 0, 0
    for event, seen in zip(case["events"], answer, strict=True):
        now_running, now_waiting = len(seen["running"]), len(seen["pending"])
        turn = f"{event['event']} {_trend(now_running - running)} {_trend(now_waiting - waiting)}"
        yield f"{last}, {turn}"
        yield f"{turn} at {running.bit_length()} {waiting.bit_length()}"
        last, running, waiting = turn, now_running, now_waiting


def _trend(change: int) -> int:
    return max(-2, min(2, change))
