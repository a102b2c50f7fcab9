"""What a case made the system do, as a few marks. A case with a mark never seen before is worth keeping.

The marks come from requests and answers alone, so they guide the search on an adapter in any language.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from zlib import crc32

from fitlaws.core.law import Failure
from fitlaws.core.verdict import Verdict


def marks(verdict: Verdict, classes: Iterable[str]) -> set[int]:
    """Each class of input with the sort of answer it got, the laws that had a say, and a history's turns."""
    case, answer = verdict.case, verdict.answer
    outcome = verdict.key if verdict.broken else _outline(answer)
    names = [f"{name} {outcome}" for name in classes]
    names.append(" ".join(sorted(verdict.held)))
    if not isinstance(answer, Failure):
        names += case.operation.behaviours(case, answer)
    start = crc32(case.op.encode())
    return {crc32(name.encode(errors="replace"), start) for name in names}


def _outline(answer: object) -> object:
    if isinstance(answer, Failure):
        return answer.type
    if isinstance(answer, dict):
        return len(answer).bit_length(), any(answer.values())
    if isinstance(answer, Sequence) and not isinstance(answer, str):
        return len(answer).bit_length()
    return answer is True
