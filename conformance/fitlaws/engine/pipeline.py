"""Judges a stream of batches, and keeps a program busy with the next ones meanwhile."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from fitlaws.adapters.base import Ticket
from fitlaws.engine.batch import Batch
from fitlaws.engine.judge import Judge, Judging

_DEPTH = 6
"""How many batches a program has been sent and has yet to answer, so that neither side waits."""


class Pipeline:
    """Iterating over it gives the batches back with their verdicts, in the order in which they came."""

    def __init__(self, judge: Judge, batches: Iterable[Batch]) -> None:
        self._judge, self._batches = judge, iter(batches)
        self.undelivered: deque[Batch] = deque()
        self._running: dict[Batch, tuple[Judging, Ticket]] = {}

    def __iter__(self) -> Iterator[Batch]:
        while self._refill():
            self._advance(next(iter(self._running)))
            while self.undelivered and self.undelivered[0] not in self._running:
                batch = self.undelivered.popleft()
                self._judge.remember(batch.examples)
                yield batch

    def _refill(self) -> bool:
        """Returns whether any batch is still running."""
        adapter = self._judge.adapter
        while len(self._running) < (_DEPTH if adapter.pipelined else 1) and (
            len(self.undelivered) < 4 * _DEPTH and (batch := next(self._batches, None))
        ):
            judging = self._judge.judging(batch)
            self._running[batch] = judging, adapter.submit(next(judging))
            self.undelivered.append(batch)
        return bool(self._running)

    def _advance(self, batch: Batch) -> None:
        """Judge the answers to a batch. If the laws need more, the batch goes to the back of the queue."""
        adapter, started = self._judge.adapter, time.monotonic()
        judging, ticket = self._running.pop(batch)
        answers = adapter.collect(ticket)
        with suppress(StopIteration):
            self._running[batch] = judging, adapter.submit(judging.send(answers))
        batch.seconds += time.monotonic() - started


PipelineMaker = Callable[[Judge, Iterable[Batch]], Pipeline]
