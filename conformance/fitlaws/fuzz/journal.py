"""A run's side of the store: what is yet to be written, and what others have written since."""

from __future__ import annotations

import time

from fitlaws.errors import InputError
from fitlaws.formats.cases import SavedCases
from fitlaws.fuzz.corpus import CorpusEntry
from fitlaws.fuzz.messages import (
    BrokeDown,
    Counted,
    Elapsed,
    Failed,
    Merged,
    Message,
    Ready,
    Reported,
    Retired,
)
from fitlaws.fuzz.state import Progress, add_counts
from fitlaws.fuzz.store import Store
from fitlaws.reports.types import FindingRecord

_URGENT = (Ready, Reported, Merged, Retired, BrokeDown, Failed)


class Journal:
    def __init__(self, store: Store, target: str, saved: SavedCases) -> None:
        self._store, self._target, self._saved = store, target, saved
        self.state = store.state(target)
        self.progress = Progress()
        """Of this run alone."""
        self.marks: set[int] = set()
        self.error: InputError | None = None
        """Once the disk has failed, `state` goes on in memory, for the summary's sake."""
        self._unwritten: list[Message] = []
        self._due = 0.0
        self._last_entry = 0
        self._keys = {finding["key"] for finding in self.state.new_findings()}
        self._read_corpus()

    def add(self, message: Message) -> None:
        if isinstance(message, _URGENT) or (isinstance(message, Counted) and not self.progress.checked):
            self._due = 0.0
        if isinstance(message, Counted):
            add_counts(self.progress.counts, message.counts)
        self._unwritten.append(message)

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def write(self, seconds: float) -> tuple[list[FindingRecord], list[CorpusEntry]]:
        """Returns the findings and entries that the store has gained, from this run or another."""
        millis = int(seconds * 1000) - self.progress.millis
        broken = {it.breakdown["key"] for it in self._unwritten if isinstance(it, BrokeDown)}
        messages, self._unwritten = [*self._unwritten, Elapsed(millis, len(self.marks))], []
        self._due = time.monotonic() + min(10, 1 + seconds / 60)
        entries = []
        try:
            if self.error:
                raise self.error
            self.state = self._store.update(self._target, messages)
        except InputError as error:
            self.error = error
            for message in messages:
                self.state.apply(message)
        findings = [finding for finding in self.state.new_findings() if finding["key"] not in self._keys]
        self._keys = {finding["key"] for finding in self.state.new_findings()}
        try:
            for finding in findings:
                self._saved.save(finding["case"])
            for key in broken & self.state.breakdowns.keys():
                self._saved.save(self.state.breakdowns[key]["case"])
            entries = self._read_corpus()
        except InputError as error:
            self.error = self.error or error
        self.progress.advance(millis, len(self._keys), len(self.marks))
        return findings, entries

    def corpus(self) -> list[CorpusEntry]:
        return list(self._store.entries(self._target).values())

    def _read_corpus(self) -> list[CorpusEntry]:
        entries = self._store.entries(self._target, self._last_entry)
        self._last_entry = max(entries, default=self._last_entry)
        for entry in entries.values():
            self.marks.update(entry.marks)
        return list(entries.values())
