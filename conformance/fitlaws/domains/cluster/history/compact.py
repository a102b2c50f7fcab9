"""Observations that give only what has changed, so that an answer is no longer than its history."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import overload

from attrs import define

from fitlaws.core import codec
from fitlaws_models.events import Observation, Placement


@define
class Changes(Observation):
    changes_only: bool = False
    """Whether the tasks that it does not name run or wait as they did."""
    gone: tuple[str, ...] = ()
    """Tasks that no longer run or wait."""


class Compact(Sequence[Observation]):
    """Makes each whole observation as it is needed, so it is quick to go through and slow to index."""

    def __init__(self, steps: list[Changes]) -> None:
        self.steps = steps

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Observation]:
        running: dict[str, Placement] = {}
        pending: list[str] = []
        for step in self.steps:
            running, pending = (running.copy(), pending) if step.changes_only else ({}, [])
            named = {*step.running, *step.pending, *step.gone}
            for name in named - step.running.keys():
                running.pop(name, None)
            running.update(step.running)
            if not named.isdisjoint(pending):
                pending = [it for it in pending if it not in named]
            pending = pending + step.pending
            yield Observation(running, pending, step.rejected, step.clamped, step.preempted)

    @overload
    def __getitem__(self, index: int) -> Observation: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Observation]: ...
    def __getitem__(self, index: int | slice) -> Observation | Sequence[Observation]:
        if isinstance(index, int):
            return next(islice(self, range(len(self))[index], None))
        return list(self)[index] if index.start or index.step else Compact(self.steps[index])


codec.ANSWERS.add(Changes)
codec.add_writer(Compact, lambda it: codec.write(it.steps))


def whole(answer: object, place: str = "") -> list[Observation]:
    """The observations in a report, in whichever form the adapter gave them."""
    return list(Compact(codec.read(answer, list[Changes], place)))
