"""The way from Luigi's clients to its scheduler. A client waits for each reply before its next call."""

from __future__ import annotations

from collections.abc import Callable


class Network:
    def __init__(self) -> None:
        self.trouble: str | None = None
        self.held: list[tuple[object, Callable[[], None]]] = []
        self.copies: list[Callable[[], None]] = []

    def send(self, client: object, report: Callable[[], None]) -> None:
        if self.trouble == "repeated-news":
            self.copies.append(report)
        if self.trouble in (None, "repeated-news"):
            report()
        else:
            self.held.append((client, report))

    def keeps_waiting(self, client: object) -> bool:
        return any(sender == client for sender, _ in self.held)

    def recover(self) -> None:
        if self.trouble == "reordered-news":
            last = {sender: at for at, (sender, _) in enumerate(self.held)}
            self.held.sort(key=lambda it: -last[it[0]])  # Stable, so each client's calls keep their order.
        reports = [*self.copies, *(report for _, report in self.held)]
        self.trouble, self.held, self.copies = None, [], []
        for report in reports:
            report()
