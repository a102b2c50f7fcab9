"""Keeps a worker's findings in step with the run's."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

from fitlaws.engine.finding import Finding
from fitlaws.fuzz.sorter import TRIES, Sorter, is_large
from fitlaws.operations import LAWS
from fitlaws.reports.record import Record, finding_record

_UNSHRUNK = "unshrunk"


def fault_key(record: Record) -> str:
    """Equal for two workers' findings of one fault, even if they shrank it to different cases."""
    if "note" in record:
        return f"known {record['id']}"
    if record["mutants"]:
        return "as " + "+".join(sorted(record["mutants"]))
    return " ".join([record["law"], *(["large"] if is_large(record["case"]) else record["traits"])])


class Findings:
    def __init__(self, target: str, sorter: Sorter, tell: Callable[[str, Any], None]) -> None:
        self._target, self._sorter, self._tell = target, sorter, tell
        self._keys = {it: fault_key(finding_record(it, target)) for it in sorter.findings}
        self._told: dict[Finding, tuple[int, int]] = {}
        self._expected: deque[Record] = deque()

    def expect(self, records: Iterable[Record]) -> None:
        self._expected += records

    def adopt(self) -> None:
        """Replay the findings from elsewhere. One that was fixed or put in the baseline is retired."""
        sorter = self._sorter
        while self._expected:
            record = self._expected.popleft()
            key = record["key"]
            if key in self._keys.values() or record["law"] not in LAWS:
                continue
            if sorter.judge.cannot_send(record["case"]):
                self._tell("retired", [key, "lies outside what the adapter now declares"])
            elif (verdict := sorter.reproduce(record)) is None:
                if not _could_hide(record):
                    self._tell("retired", [key, "no longer fails"])
            elif sorter.is_known(verdict):
                self._tell("retired", [key, "is now in the baseline"])
            elif not record.get("unshrunk"):
                self._keys[sorter.adopt(record, verdict)] = key
            elif sorter.identify(verdict):
                self.announce()
                self._tell("retired", [key, "has now been shrunk"])

    def keep_unshrunk(self) -> None:
        if finding := self._sorter.keep_unshrunk():
            self._keys[finding] = " ".join([_UNSHRUNK, *finding.verdict.key])
            self.announce()

    def unannounced(self) -> bool:
        return len(self._sorter.findings) > len(self._keys)

    def announce(self) -> None:
        """Tell of each finding that is new, or has been seen in a new form."""
        for finding in self._sorter.findings:
            extent = len(finding.laws), len(finding.signatures)
            if self._told.get(finding) != extent:
                record = finding_record(finding, self._target)
                if finding not in self._keys:
                    self._keys[finding] = self._key_of_twin(finding) or fault_key(record)
                self._told[finding] = extent
                key = self._keys[finding]
                self._tell("finding", record | {"key": key, "unshrunk": key.startswith(_UNSHRUNK)})

    def _key_of_twin(self, finding: Finding) -> str | None:
        """Of a finding that was adopted while this one was being shrunk."""
        later = self._sorter.findings[self._sorter.findings.index(finding) + 1 :]
        twins = [it for it in later if it in self._keys and self._sorter.accounts_for(it, finding.verdict)]
        return self._keys[twins[0]] if twins else None

    def take_counts(self) -> dict[str, Counter[str]]:
        """The failures since the last call."""
        counts = {"failures": Counter[str](), "presumed": Counter[str]()}
        for finding, key in self._keys.items():
            counts["failures"][key] += finding.failures
            counts["presumed"][key] += finding.presumed
            finding.failures = finding.presumed = 0
        counts["unsorted"], self._sorter.unsorted_laws = self._sorter.unsorted_laws, Counter()
        return counts


def _could_hide(record: Record) -> bool:
    """Might a fault this flaky pass every try, more than once in a thousand?"""
    flaky = record["flaky"]
    return bool(flaky and (1 - flaky["failed"] / (2 * flaky["of"])) ** TRIES > 0.001)
