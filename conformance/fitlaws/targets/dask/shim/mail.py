"""The messages under way. Each direction of a connection delivers its own in order, and exactly once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

MAX_MESSAGES = 100_000


class Nonsense(Exception):
    """Dask did something that no answer can express."""


class Message(NamedTuple):
    connection: object
    is_news: bool
    """Whether it goes to the scheduler."""
    deliver: Callable[[], object]


class Mail:
    def __init__(self) -> None:
        self.queue: deque[Message] = deque()
        self.held: list[Message] = []
        self.news_trouble: str | None = None
        self.slow_calls = 0
        self.stalled: set[object] = set()

    def to_scheduler(self, connection: object, deliver: Callable[[], object]) -> None:
        (self.held if self.news_trouble else self.queue).append(Message(connection, True, deliver))

    def to_worker(self, connection: object, deliver: Callable[[], object], is_call: bool = False) -> None:
        if is_call and self.slow_calls:
            self.slow_calls -= 1
            self.stalled.add(connection)
        (self.held if connection in self.stalled else self.queue).append(Message(connection, False, deliver))

    def at_once(self, deliver: Callable[[], object]) -> None:
        """For what happens within one process, where nothing can hold it up."""
        self.queue.append(Message(None, False, deliver))

    def recover(self) -> None:
        if self.news_trouble == "reordered-news":
            last = {it.connection: at for at, it in enumerate(self.held) if it.is_news}
            self.held.sort(key=lambda it: -last[it.connection] if it.is_news else 1)
        self.queue.extend(self.held)
        self.held, self.news_trouble, self.slow_calls, self.stalled = [], None, 0, set()

    async def settle(self) -> None:
        for _ in range(MAX_MESSAGES):
            if not self.queue:
                return
            if hasattr(outcome := self.queue.popleft().deliver(), "__await__"):
                await outcome
        raise Nonsense(f"Dask had not settled after {MAX_MESSAGES} messages")
