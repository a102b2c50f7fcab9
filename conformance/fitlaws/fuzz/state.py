"""All that is known of one target, and how each message changes it."""

from __future__ import annotations

import msgspec
from msgspec import field

from fitlaws.core.registry import trusted_case
from fitlaws.engine.tally import Counts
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
    ScopeExhausted,
)
from fitlaws.reports.finding import form_in
from fitlaws.reports.types import Breakdown, ErrorRecord, Exhausted, FindingRecord, TargetRecord

_MAX_LISTED = 50
_MAX_POINTS = 240


def add_counts(total: Counts, more: Counts) -> None:
    for name, counts in more.items():
        own = total.setdefault(name, {})
        for key, count in counts.items():
            own[key] = own.get(key, 0) + count


class Progress(msgspec.Struct):
    """How far a search has come: in one run, or in all."""

    counts: Counts = field(default_factory=dict)
    millis: int = 0
    points: list[list[int]] = field(default_factory=list)
    """Milliseconds, cases checked, findings and behaviours, at moments spread over the search."""

    @property
    def checked(self) -> int:
        return sum(self.counts.get("checked", {}).values())

    def advance(self, millis: int, findings: int, behaviours: int) -> None:
        self.millis += millis
        points = self.points
        # The last point is always the present. It stays once it is far enough from the one before.
        if len(points) > 1 and points[-1][0] - points[-2][0] < self.millis / _MAX_POINTS:
            points.pop()
        points.append([self.millis, self.checked, findings, behaviours])
        if len(points) > _MAX_POINTS:
            points[:] = [*points[:-1:2], points[-1]]


class State(msgspec.Struct):
    about: TargetRecord | None = None
    """The target's part of a report before any case: its name, its laws, and its baseline's faults."""
    total: Progress = field(default_factory=Progress)
    runs: int = 0
    findings: dict[str, FindingRecord] = field(default_factory=dict)
    fixed: dict[str, FindingRecord] = field(default_factory=dict)
    """In a search against another target, the faults that only that one has."""
    merged: dict[str, str] = field(default_factory=dict)
    """The keys of findings that turned out to be another, each with that one's."""
    proven: set[str] = field(default_factory=set)
    """The findings that this run has shown to be new. A worker with less luck does not retire them."""
    retired: list[dict[str, str]] = field(default_factory=list)
    breakdowns: dict[str, Breakdown] = field(default_factory=dict)
    exhausted: dict[str, Exhausted] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    error: ErrorRecord | None = None
    """Why the last run could not go on."""

    def apply(self, message: Message) -> None:
        match message:
            case Ready(about):
                self._begin(about)
            case Counted(counts, refusals):
                add_counts(self.total.counts, counts)
                self.refusals |= refusals
            case Elapsed(millis, behaviours):
                self.total.advance(millis, len(self.new_findings()), behaviours)
            case Reported(finding, fixed):
                self._add_finding(self.fixed if fixed else self.findings, finding)
                if finding.get("evidence") and not fixed:
                    self.proven.add(self.key_of(finding["key"]))
            case Merged(keys):
                for findings in (self.findings, self.fixed):
                    self._merge(findings, {self.key_of(key) for key in keys})
            case Retired(key, reason) if key in self.findings and key not in self.proven:
                gone = self.findings.pop(key)
                self.retired.append({"id": gone["id"], "law": gone["law"], "reason": reason})
                del self.retired[:-_MAX_LISTED]
            case BrokeDown(breakdown):
                self._add_breakdown(breakdown)
            case ScopeExhausted(scope):
                self.exhausted[f"{scope['operation']}: {scope['scope']}"] = scope
            case Failed(error):
                self.error = error

    def new_findings(self) -> list[FindingRecord]:
        """Those that the baseline does not cover."""
        return [finding for finding in self.findings.values() if "note" not in finding]

    def _begin(self, about: TargetRecord) -> None:
        """A run begins. It tries every kept case again, so what is still so will be told again."""
        if self.about and self.about["edition"] != about["edition"]:
            self.exhausted = {}
        self.about, self.error = about, None
        self.runs += 1
        self.retired, self.fixed, self.proven = [], {}, set()
        self.total.counts.pop("unsorted", None)
        self.findings = {finding["key"]: finding for finding in self.new_findings()}
        for key, kept in list(self.merged.items()):
            for counts in (self.total.counts.get(name, {}) for name in ("failures", "presumed")):
                counts[kept] = counts.get(kept, 0) + counts.pop(key, 0)
        self.merged = {key: kept for key, kept in self.merged.items() if kept in self.findings}
        for known in about["known"]:
            self._add_finding(self.findings, known | {"key": f"known {known['id']}"})
        for breakdown in self.breakdowns.values():
            breakdown["times"] = 0

    def key_of(self, key: str) -> str:
        return self.merged.get(key, key)

    def _add_finding(self, findings: dict[str, FindingRecord], new: FindingRecord) -> None:
        """The first case of a fault stays, so that a replay command once shown goes on working.

        Only a case with ordinary amounts takes the place of one with extreme amounts.
        """
        if old := findings.get(self.key_of(new["key"])):
            if (
                old["key"] == new["key"]
                and trusted_case(old["case"]).extreme > trusted_case(new["case"]).extreme
            ):
                old, new = new.copy(), old | {"mutants": new["mutants"]}
                findings[old["key"]] = old
            _absorb(old, new, likely=old["key"] != new["key"])
            return
        self.merged.pop(new["key"], None)
        twin = next((it for it in findings.values() if _same_fault(it, new)), None)
        findings[new["key"]] = new.copy()
        if twin:
            self._merge(findings, {twin["key"], new["key"]})

    def _merge(self, findings: dict[str, FindingRecord], keys: set[str]) -> None:
        """An entry of the baseline takes in the other; otherwise the earlier does."""
        pair = sorted((key for key in findings if key in keys), key=lambda key: not key.startswith("known "))
        if len(pair) == 2 and not (pair[1] in self.proven and "note" in findings[pair[0]]):
            kept, gone = pair
            self.proven.update([kept] if gone in self.proven else [])
            _absorb(findings[kept], findings.pop(gone), likely=True)
            self.merged = {key: kept if to == gone else to for key, to in self.merged.items()} | {gone: kept}

    def _add_breakdown(self, new: Breakdown) -> None:
        old = self.breakdowns.get(new["key"])
        if old is None and len(self.breakdowns) >= _MAX_LISTED:
            least = min(self.breakdowns.values(), key=lambda it: _weight(it) if it["times"] else -1)
            del self.breakdowns[least["key"]]
        kept = old if old and old["times"] and _weight(old) >= _weight(new) else new
        self.breakdowns[new["key"]] = kept | {"times": (old["times"] if old else 0) + new["times"]}


def _same_fault(old: FindingRecord, new: FindingRecord) -> bool:
    """Two workers may meet one fault at once, and shrink it to different cases."""
    if old.get("unshrunk") or new.get("unshrunk") or old["key"].startswith("known "):
        return False
    if old.get("note") != new.get("note") or sorted(old["mutants"]) != sorted(new["mutants"]):
        return False
    pairs = [(form_in(one), form_in(other)) for one in old.get("forms", ()) for other in new["forms"][:1]]
    if any(one.similarity(other) or other.similarity(one) for one, other in pairs):
        return True
    return bool(old["id"] == new["id"] or (old["mutants"] and not old["law"].endswith("-crash")))


def _absorb(old: FindingRecord, new: FindingRecord, likely: bool) -> None:
    old["laws"] = old["laws"] + [it for it in new["laws"] if it not in old["laws"]]
    old["covers"] = old["covers"] + [it for it in new["covers"] if it not in old["covers"]]
    forms = {(it["law"], it["symptom"], *it["needs"]): it for it in old.get("forms", ())}
    for number, form in enumerate(new.get("forms", ())):
        unsure = form["unsure"] or (likely and not number and not new["mutants"] and not form["crash"])
        forms.setdefault((form["law"], form["symptom"], *form["needs"]), form | {"unsure": unsure})
    old["forms"] = list(forms.values())
    if "suspects" in new and not (likely and old.get("suspects")):  # The code may have changed since.
        old["suspects"] = new["suspects"]
    if not (new["mutants"] or likely):  # A case has refuted it.
        old["mutants"], old["diagnosis"] = [], None


def _weight(breakdown: Breakdown) -> int:
    """A case that broke the adapter again says most, and one that was never tried again least."""
    return 0 if breakdown["repeats"] is None else 1 + bool(breakdown["repeats"]["failed"])
