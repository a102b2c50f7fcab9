"""Listens to an adapter that can say which lines ran."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.lines import Functions, LineListener, Lines
from fitlaws.core.operation import Case
from fitlaws.coverage.source import Sources


class Meter:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self.sources = Sources(adapter.modules)
        self.only_watched = False
        self._total = defaultdict[str, Counter[int]](Counter)
        self._watched: dict[int, tuple[Case, Lines]] = {}

    @classmethod
    def on(cls, adapter: Adapter) -> Meter | None:
        meter = cls(adapter)
        return meter if adapter.measure(LineListener(meter._note, meter._wants)) else None

    def _wants(self, case: Case) -> bool:
        return not self.only_watched or id(case) in self._watched

    def _note(self, case: Case, ran: Lines) -> None:
        for file, counts in ran.items():
            total = self._total[file]
            for line, count in counts.items():
                total[line] = total.get(line, 0) + count
        if watched := self._watched.pop(id(case), None):
            watched[1].update(ran)

    def watch(self, cases: Iterable[Case]) -> list[Lines]:
        """For each case, the lines that it runs. They are filled in when it is next answered."""
        return [self._watched.setdefault(id(case), (case, {}))[1] for case in cases]

    def forget(self) -> None:
        """The watched cases will get no answer."""
        self._watched.clear()

    def drain(self) -> Lines:
        """All that has run since the last call, by the paths of the files."""
        total, self._total = self._total, defaultdict(Counter)
        return {str(self.sources[file].path): dict(counts) for file, counts in total.items()}

    def functions(self) -> Functions:
        """By the paths of the files."""
        return {str(self.sources[file].path): it for file, it in self._adapter.functions().items()}
