"""What a task made of parts needs."""

from __future__ import annotations

from collections.abc import Sequence

from fitlaws_models.cluster import Part, Task
from fitlaws_models.resources import Count, Reservation


class Demand:
    """Init parts run one at a time, then the main parts together. Sidecars stay once they have started."""

    def demand(self, task: Task) -> Reservation:
        if not task.parts:
            return task.reservation
        kinds = {kind: None for part in task.parts for kind in part.reservation}
        return {kind: self.peak(task.parts, kind) for kind in kinds}

    def peak(self, parts: Sequence[Part], kind: str) -> Count:
        """The most of one kind that the parts use at any moment."""
        total: dict[str, Count] = {"main": 0, "sidecar": 0, "overhead": 0}
        moments = []
        for part in parts:
            count = part.reservation.get(kind, 0)
            if part.phase == "init":
                moments.append(total["sidecar"] + count)
            else:
                total[part.phase] += count
        moments.append(total["sidecar"] + total["main"])
        return max(moments) + total["overhead"]
