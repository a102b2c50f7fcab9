"""Decisions that take several steps, and are undone if they come to nothing."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from fitlaws_models.allocator import Allocator


class Trials(Allocator):
    def snapshot(self) -> dict[str, object]:
        """No value in the storage or the memory is ever changed in place, so shallow copies do."""
        return {name: copy(value) for name, value in vars(self).items()}

    def restore(self, snapshot: dict[str, object]) -> None:
        vars(self).update(snapshot)

    def attempt(self, steps: Callable[[], bool]) -> bool:
        """Keep what the steps did only if they succeed."""
        before = self.snapshot()
        if not (succeeded := steps()):
            self.restore(before)
        return succeeded
