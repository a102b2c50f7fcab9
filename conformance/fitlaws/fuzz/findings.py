"""Keeps a worker's findings in step with the run's."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable

from fitlaws.core.registry import LAWS, trusted_case
from fitlaws.core.wire import digest
from fitlaws.engine.check import Check
from fitlaws.engine.finding import Finding
from fitlaws.engine.repeats import TRIES, reproduce
from fitlaws.engine.tally import Counts
from fitlaws.fuzz.messages import Merged, Message, Reported, Retired
from fitlaws.reports.finding import finding_record
from fitlaws.reports.types import FindingRecord

_UNSHRUNK = "unshrunk"


class Findings:
    """Each finding has a key, under which the run keeps it and counts its failures."""

    def __init__(self, target: str, check: Check, tell: Callable[[Message], None]) -> None:
        self._target, self._check, self._tell = target, check, tell
        self._keys: dict[Finding, str] = {}
        self._told: dict[Finding, tuple[object, ...]] = {}
        self._expected: deque[FindingRecord] = deque()

    def expect(self, records: Iterable[FindingRecord]) -> None:
        self._expected += records

    def adopt(self) -> None:
        """Replay the findings from elsewhere. One that was fixed or put in the baseline is retired."""
        while self._expected:
            record = self._expected.popleft()
            due = record["key"] not in self._keys.values() and record["law"] in LAWS
            if due and (reason := self._adopt(record)):
                self._tell(Retired(record["key"], reason))

    def _adopt(self, record: FindingRecord) -> str | None:
        """Why the finding no longer stands, if it does not."""
        judge, case = self._check.judge, trusted_case(record["case"])
        if judge.cannot_send(case):
            return "lies outside what the adapter now declares"
        verdict = reproduce(judge, case, record["law"])
        if record["law"] not in verdict.broken:
            return None if _could_hide(record) or not verdict.judged else "no longer fails"
        finding = self._check.identify(verdict)
        if finding is None:
            return None
        if not finding.is_new:
            return "is now in the baseline" if finding.entry else "is not known to be new"
        if record.get("unshrunk"):
            self.announce()
            return "has now been shrunk"
        if self._keys.setdefault(finding, record["key"]) != record["key"]:
            self._tell(Merged((record["key"], self._keys[finding])))
        return None

    def keep_unshrunk(self) -> None:
        """Shrinking was cut short. The failure stands as it is, for all that have its symptom."""
        triage = self._check.triage
        novel, triage.novel = triage.novel, None
        for finding in triage.salvage([novel[0]], novel[1]) if novel else ():
            self._keys[finding] = " ".join([_UNSHRUNK, *finding.verdict.key])
            self.announce()

    def announce(self) -> None:
        """Tell of each finding that is new, has been seen in a new form, or has lost its diagnosis."""
        check = self._check
        for fixed, findings in ((False, check.findings), (True, check.comparison.fixes)):
            for finding in findings:
                summary = (
                    len(finding.laws),
                    len(finding.forms),
                    finding.diagnosis,
                    finding.verdict,
                    finding.explained_by,
                    finding.suspects,
                )
                if self._told.get(finding) != summary:
                    self._told[finding] = summary
                    key = self._keys.setdefault(finding, _key(finding))
                    target = check.against if fixed else self._target
                    record = finding_record(finding, target or "", against=check.against)
                    self._tell(Reported(record | {"key": key, "unshrunk": key.startswith(_UNSHRUNK)}, fixed))
        for triage in check.comparison.triages:
            for gone in triage.faults.merged.keys() & self._keys.keys():
                self._told.pop(gone, None)
                self._tell(Merged((self._keys.pop(gone), self._keys[triage.faults.current(gone)])))

    def take_counts(self) -> Counts:
        """The failures since the last call."""
        counts: Counts = {"failures": Counter[str](), "presumed": Counter[str]()}
        for finding, key in self._keys.items():
            counts["failures"][key] += finding.failures
            counts["presumed"][key] += finding.presumed
            finding.failures = finding.presumed = 0
        return counts


def _key(finding: Finding) -> str:
    if finding.entry:
        return f"known {finding.entry.id}"
    return f"{'new' if finding.is_new else 'shared'} {digest(finding.verdict.case.data)}"


def _could_hide(record: FindingRecord) -> bool:
    """Might a fault this flaky pass every try, more than once in a thousand?"""
    flaky = record["flaky"]
    return bool(flaky and (1 - flaky["failed"] / (2 * flaky["of"])) ** TRIES > 0.001)
