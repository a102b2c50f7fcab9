"""What a `Check` tells its listener while it runs."""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from fitlaws.engine.batch import Batch
from fitlaws.engine.finding import Finding


@frozen
class OperationStarted:
    op: str
    cases: int


@frozen
class BatchJudged:
    batch: Batch


@frozen
class Found:
    """A failure was investigated, and belongs to this finding, which may be a new one."""

    finding: Finding


Event = OperationStarted | BatchJudged | Found
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a run that shows nothing until it ends."""
