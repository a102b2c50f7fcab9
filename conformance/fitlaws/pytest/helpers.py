"""Lets other processes judge pieces of one process's search. The search itself goes as it would alone."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue

from attrs import define

from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict
from fitlaws.engine.judge import Batch, Judge
from fitlaws.engine.pipeline import Pipeline

_PIECE = 16
"""Cases. Few enough that no process waits long for the last piece, even of a slow system."""
_AHEAD = 8
"""Pieces that wait for whoever is free first."""


@define(eq=False)
class _Piece(Batch):
    done: bool = False


class Helpers:
    """The side of the process that searches. Each helper has a thread here, which hands it pieces."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[_Piece | None] = SimpleQueue()
        self._returned = threading.Semaphore(0)

    def add(self, connection: Connection) -> None:
        threading.Thread(target=self._feed, args=[connection], daemon=True).start()

    def _feed(self, connection: Connection) -> None:
        with connection:
            while piece := self._waiting.get():
                try:
                    connection.send((piece.cases, piece.follow))
                    outcomes, piece.requests = connection.recv()
                    piece.verdicts = [
                        Verdict(case, *it) for case, it in zip(piece.cases, outcomes, strict=True)
                    ]
                    piece.done = True
                except Exception:  # Whatever the helper met, this process will meet it too, and say so.
                    self._waiting.put(piece)
                    return
                finally:
                    self._returned.release()
        self.dismiss()  # The next one, even if it comes later.

    def dismiss(self) -> None:
        self._waiting.put(None)

    def pipeline(self, judge: Judge, batches: Iterable[Batch]) -> Pipeline:
        """Those that begin before a helper has come are shared too, as one may come at any time."""
        return _SharedPipeline(judge, batches, self._waiting, self._returned)


class _SharedPipeline(Pipeline):
    def __init__(
        self,
        judge: Judge,
        batches: Iterable[Batch],
        waiting: SimpleQueue[_Piece | None],
        returned: threading.Semaphore,
    ) -> None:
        super().__init__(judge, batches)
        self._waiting, self._returned = waiting, returned
        self._pieces: dict[Batch, list[_Piece]] = {}

    def __iter__(self) -> Iterator[Batch]:
        own = Judge(
            self._judge.adapter, self._judge.dialects
        )  # It remembers nothing, as it works out of turn.
        while self._cut():
            for piece in Pipeline(own, self._taken()):
                assert isinstance(piece, _Piece)
                piece.done = True
                yield from self._complete()
            yield from self._complete()
            if self.undelivered:
                self._returned.acquire()

    def _cut(self) -> bool:
        """Returns whether any batch is still open."""
        while self._waiting.qsize() < _AHEAD and (batch := next(self._batches, None)):
            self.undelivered.append(batch)
            self._pieces[batch] = [_Piece(it, batch.follow) for it in _in_pieces(batch.cases)]
            for piece in self._pieces[batch]:
                self._waiting.put(piece)
        return bool(self.undelivered)

    def _taken(self) -> Iterator[Batch]:
        with suppress(Empty):
            while self._cut() and (piece := self._waiting.get_nowait()):
                yield piece

    def _complete(self) -> Iterator[Batch]:
        while self.undelivered and all(it.done for it in self._pieces[self.undelivered[0]]):
            batch = self.undelivered.popleft()
            for piece in self._pieces.pop(batch):
                batch.verdicts += piece.verdicts
                batch.requests += piece.requests
            self._judge.requests += batch.requests
            self._judge.remember(batch.verdicts)
            yield batch


def _in_pieces(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[start : start + _PIECE] for start in range(0, len(cases), _PIECE)]


def help_out(connection: Connection, judge: Judge) -> None:
    """The helper's side. It ends with the search, or at the first trouble."""
    with suppress(Exception):
        while True:
            cases, follow = connection.recv()
            before = judge.requests
            outcomes = [
                (it.answer, it.held, it.broken, it.direct, it.witness) for it in judge.judge(cases, follow)
            ]
            connection.send((outcomes, judge.requests - before))
