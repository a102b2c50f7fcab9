"""A very small scheduler: jobs take counted resources from one shared pool."""

from collections import Counter


class Pool:
    def __init__(self) -> None:
        self.capacity: Counter[str] | None = None
        self.running: dict[str, Counter[str]] = {}
        self.queue: dict[str, Counter[str]] = {}

    def submit(self, job: str, needs: dict[str, int]) -> None:
        self.queue[job] = Counter(needs)
        self._dispatch()

    def finish(self, job: str) -> None:
        self.running.pop(job, None)
        self.queue.pop(job, None)
        self._dispatch()

    def set_capacity(self, capacity: dict[str, int]) -> None:
        self.capacity = Counter(capacity)
        self._dispatch()

    def _dispatch(self) -> None:
        """Strictly in order: a large job is never starved by small ones."""
        for job, needs in list(self.queue.items()):
            if self.capacity is None or not sum(self.running.values(), needs) <= self.capacity:
                return
            self.running[job] = self.queue.pop(job)
