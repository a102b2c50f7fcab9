"""Where a check's cases come from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import AnyOperation, Case, valid_cases
from fitlaws.core.source import Source
from fitlaws.engine.batch import Batch
from fitlaws.engine.judge import Judge

_BATCH = 250

CaseSource = Callable[[AnyOperation, Dialect, int, Source], Iterable[Case]]
"""Given an operation, its dialect, how many cases are wanted and a source of choices."""


def generated(operation: AnyOperation, dialect: Dialect, count: int, source: Source) -> Iterator[Case]:
    return (operation.generate(source, dialect) for _ in range(count))


def given(cases: Iterable[Case]) -> CaseSource:
    """All of these cases, however many are wanted, and each only once in a run."""
    left = iter(cases)
    return lambda *_: left


def in_batches(cases: Iterable[Case], follow: bool = True) -> Iterator[Batch]:
    """Classes of input are counted on all of the first batch, and on a fifth of each later one."""
    left, sampled = iter(cases), _BATCH
    while some := list(islice(left, _BATCH)):
        yield Batch(some, follow, sampled)
        sampled = _BATCH // 5


def sendable(judge: Judge, drafts: Iterable[Case], but: Iterable[bytes] = ()) -> Iterator[Case]:
    """Each draft that is a valid case in the adapter's dialect, once. `but` are the texts of cases."""
    return filter(judge.may_send, valid_cases(drafts, but))
