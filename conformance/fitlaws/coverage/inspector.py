"""What `--coverage` adds to a run. Nothing here decides whether the run fails."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import combinations
from pathlib import Path

from fitlaws.adapters.base import Adapter
from fitlaws.coverage.account import Account
from fitlaws.coverage.contrast import contrast
from fitlaws.coverage.meter import Meter
from fitlaws.coverage.source import SourceFile
from fitlaws.coverage.suspects import rank
from fitlaws.engine.against import Other
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import crash_of
from fitlaws.errors import AdapterError

_NEW, _KNOWN = 240, 36
"""The cases that are run for the suspects of a finding."""
_TELLING = 0.8
"""A suspect with this score is run by nearly all failing cases, and by few others."""


class Inspector:
    def __init__(self, check: Check, meter: Meter, other: Other | None) -> None:
        self._check, self.meter = check, meter
        self._their_files = [] if other is None else _files_of(other.adapter)
        self._changes = cache(self._changed_lines)

    @classmethod
    def of(cls, check: Check, other: Other | None, adapter: Adapter | None = None) -> Inspector | None:
        """Begins to measure. `adapter` is the check's own, unless that only stands in front of it."""
        if meter := Meter.on(adapter or check.judge.adapter):
            return cls(check, meter, other)
        check.notes.append("Coverage was not measured: the adapter does not offer it.")
        return None

    def _changed_lines(self, file: SourceFile) -> set[int]:
        """Its counterpart in the other target is the file whose path ends most like its own."""
        for start in range(len(parts := file.path.parts)):
            for twin in self._their_files:
                if twin.parts[start - len(parts) :] == parts[start:]:
                    return file.changed_since(SourceFile(twin))
        return set()

    def point(self, findings: Iterable[Finding]) -> None:
        """Give suspects to each finding that has none yet."""
        judge = self._check.judge
        for finding in [it for it in findings if it.suspects is None]:
            finding.suspects = []
            runs = contrast(judge, self.meter, finding, judge.affords(_NEW if finding.is_new else _KNOWN))
            crash = finding.verdict.violation.detail if crash_of(finding.verdict) else ""
            finding.suspects = rank(*runs, self.meter.sources, self._changes, crash)

    def group(self) -> None:
        """Join the new findings whose first suspect is the same, and is a telling one."""
        faults = self._check.triage.faults
        open_ = [it for it in faults.findings if it.is_new and it.suspects and not crash_of(it.verdict)]
        for one, other in combinations(sorted(open_, key=lambda it: not it.diagnosis), 2):
            firsts = [it.suspects[0] for it in (one, other) if it.suspects and it in faults.findings]
            telling = [(it.file, it.line) for it in firsts if it.score >= _TELLING]
            if len(telling) == 2 and telling[0] == telling[1] and not other.diagnosis:
                faults.join(one, other)

    def conclude(self, findings: Iterable[Finding]) -> Account:
        """The account of all that has run so far. Then it points, which takes further runs."""
        account = Account()
        try:
            account.add(self.meter.drain(), self.meter.functions())
            self.point(findings)
        except AdapterError as error:
            self._check.notes.append(f"Coverage is incomplete: {str(error).splitlines()[0]}")
        return account


def _files_of(adapter: Adapter) -> list[Path]:
    meter = Meter.on(adapter)
    return list(map(Path, meter.functions())) if meter else []
