"""Observations that say only which tasks run and wait, as most do."""

from collections.abc import Iterator, Sequence
from typing import overload

from attrs import define

from fitlaws.core import codec
from fitlaws_models.events import Observation, Placement


@define
class Steps(Sequence[Observation]):
    """The laws read the two lists, and so most answers never have an `Observation` made."""

    running: list[dict[str, Placement]]
    pending: list[list[str]]

    def __len__(self) -> int:
        return len(self.running)

    def __iter__(self) -> Iterator[Observation]:
        return map(Observation, self.running, self.pending)

    @overload
    def __getitem__(self, index: int) -> Observation: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Observation]: ...
    def __getitem__(self, index: int | slice) -> Observation | Sequence[Observation]:
        if isinstance(index, int):
            return Observation(self.running[index], self.pending[index])
        return Steps(self.running[index], self.pending[index])


codec.add_writer(Steps, lambda it: codec.write(list(it)))
