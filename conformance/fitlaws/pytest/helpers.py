"""Lets other processes judge pieces of one process's search. The search itself goes as it would alone."""

from __future__ import annotations

import copyreg
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from io import BytesIO
from multiprocessing.connection import Connection, wait
from operator import attrgetter
from pickle import HIGHEST_PROTOCOL, Pickler
from queue import Empty, SimpleQueue
from typing import Any, cast

from attrs import define, fields

from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict
from fitlaws.domains.cluster.history.steps import Steps
from fitlaws.domains.cluster.ratios import quotient
from fitlaws.engine.batch import Batch
from fitlaws.engine.judge import Judge
from fitlaws.engine.pipeline import Pipeline
from fitlaws_models import Node, Part, Task
from fitlaws_models.events import FinishEvent, NodeEvent, Observation, Placement, SubmitEvent

_PIECE = 16
"""Cases. Few enough that no process waits long for the last piece, even of a slow system."""
_AHEAD = 8
"""Pieces that wait for whoever is free first."""


@define(eq=False)
class _Piece(Batch):
    done: bool = False


class Helpers:
    """The side of the process that searches. A thread here hands pieces to each connection."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[_Piece | None] = SimpleQueue()
        self._returned = threading.Semaphore(0)

    def add(self, connection: Connection) -> None:
        threading.Thread(target=self._feed, args=[connection], daemon=True).start()

    def _feed(self, connection: Connection) -> None:
        with connection:
            while piece := self._waiting.get():
                try:
                    _send(connection, (piece.cases, piece.follow))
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
            self._judge.remember(batch.examples)
            yield batch


def _in_pieces(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[start : start + _PIECE] for start in range(0, len(cases), _PIECE)]


def help_out(connections: Sequence[Connection], judge: Judge) -> None:
    """The helper's side. It ends with the search, or at the first trouble.

    With two connections, the next piece is there as soon as it has answered one.
    """
    with suppress(Exception):
        while True:
            for connection in cast("list[Connection]", wait(connections)):
                cases, follow = connection.recv()
                (batch,) = Pipeline(judge, [Batch(cases, follow)])
                outcomes = [(it.answer, it.held, it.broken, it.direct, it.witness) for it in batch.verdicts]
                _send(connection, (outcomes, batch.requests))


def _reducer(kind: type) -> Callable[[Any], tuple[type, tuple[object, ...]]]:
    values = attrgetter(*(names := [it.name for it in fields(kind)]))
    return (lambda it: (kind, values(it))) if len(names) > 1 else lambda it: (kind, (values(it),))


_COMMONEST = Node, Task, Part, NodeEvent, SubmitEvent, FinishEvent, Placement, Observation, Steps
_REDUCERS = copyreg.dispatch_table | {kind: _reducer(kind) for kind in _COMMONEST}
"""As calls of their classes, these are pickled in half the time that attrs takes."""
_REDUCERS[Fraction] = lambda it: (quotient, it.as_integer_ratio())


def _send(connection: Connection, message: object) -> None:
    pickler = Pickler(buffer := BytesIO(), HIGHEST_PROTOCOL)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(message)
    connection.send_bytes(buffer.getbuffer())
