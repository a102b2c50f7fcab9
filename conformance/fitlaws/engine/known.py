"""Replays a baseline's entries. Only one that still fails excuses anything."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import trusted_case
from fitlaws.core.verdict import Verdict
from fitlaws.engine.diagnose import Diagnosis
from fitlaws.engine.faults import Faults
from fitlaws.engine.finding import Finding
from fitlaws.engine.form import Form, kind_of_crash
from fitlaws.engine.judge import Judge
from fitlaws.engine.repeats import reproduce
from fitlaws.formats.baseline import Entry, Recording, Signature

NOT_RECORDED = (
    "Some entries have no recorded cases, so they may hide a new fault that looks like them. "
    "--update-baseline records them."
)


class Known:
    """How each entry about this target stands. The faults that still show are added to `faults`."""

    def __init__(self, judge: Judge, faults: Faults) -> None:
        self._judge, self._faults = judge, faults
        self.passing: list[Entry] = []
        self.unjudged: dict[Entry, str] = {}
        """Entries whose case could not be put to the test, each with the reason."""
        self.masked: dict[Entry, Verdict] = {}
        """Entries whose case now fails in another way, before their own fault can show."""
        self.narrowed = False
        """Whether a recorded form of some fault no longer fails."""
        self.recordings: dict[str, Recording] = {}

    def load(self, entries: Iterable[Entry]) -> list[Case]:
        """Returns the cases of the entries that no longer fail as they did."""
        name = self._judge.adapter.hello.name
        for entry in {(it.id, it.key): it for it in entries}.values():
            # A project's own file comes last, and its cases stand in for those of a bundled one.
            self.recordings |= {op: it for (target, op), it in entry.recordings.items() if target == name}
            # It is for `fitlaws upgrade` to judge an entry about an upgrade.
            foreign = entry.case.op == "upgrade" and "upgrade" not in self._judge.dialects
            if entry.target in (None, name) and not foreign:
                self._replay(entry)
        return [entry.case for entry in (*self.masked, *self.passing)]

    def notes(self) -> Iterator[str]:
        if gone := [it.id for it in (*self.passing, *self.unjudged, *self.masked) if not it.binding]:
            yield f"Known faults that this version does not show: {', '.join(gone)}."
        if any(it.legacy for it in self._faults.findings):
            yield NOT_RECORDED
        reasons = self.unjudged | {it: f"its case now breaks {how.law}" for it, how in self.masked.items()}
        yield from (f"The entry {it.id} could not be judged: {reasons[it]}" for it in reasons if it.binding)

    def _replay(self, entry: Entry) -> None:
        if reason := self._judge.cannot_send(entry.case):
            self.unjudged[entry] = reason
            return
        verdict = reproduce(self._judge, entry.case, entry.law)
        crashes = {form.crash for form in entry.forms if form.law == entry.law}
        if entry.law in verdict.broken and (not crashes or kind_of_crash(verdict) in crashes):
            self._add(entry, verdict)
        elif isinstance(verdict.answer, Failure) and not verdict.tested:
            self.unjudged[entry] = f"its case was refused: {verdict.answer.message}"
        elif verdict.broken and (kind_of_crash(verdict) or not verdict.operation.exact):
            self.masked[entry] = verdict
        else:
            self.passing.append(entry)

    def _add(self, entry: Entry, verdict: Verdict) -> None:
        diagnosis = Diagnosis(entry.behaves_as, scope=entry.scope) if entry.behaves_as else None
        says_nothing = not (entry.covers or entry.forms or diagnosis)
        signatures = (Signature.of(verdict),) if says_nothing else entry.covers
        finding = Finding(verdict, diagnosis, entry=entry, signatures=signatures)
        self._faults.add(finding)
        for stored in entry.forms:
            if self._judge.cannot_send(case := trusted_case(stored.case)):
                continue
            shown = reproduce(self._judge, case, stored.law)
            if shown.broken and (shown.law, kind_of_crash(shown)) == (stored.law, stored.crash):
                self._faults.add_form(finding, Form.of(shown, frozenset(stored.needs)), shown)
            else:
                self.narrowed |= shown.passed
