"""Several events before the next round of scheduling."""

from collections.abc import Sequence

from fitlaws_models import events
from fitlaws_models.allocator import Allocator


class Bursts(Allocator):
    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.BurstEvent):
            self.take_batch(event.events)
        else:
            super().apply(event)

    def take_batch(self, batch: Sequence[events.Event]) -> None:
        """It is just as right to schedule between any two."""
        for event in batch:
            self.apply(event)
