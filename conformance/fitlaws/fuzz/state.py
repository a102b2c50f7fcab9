"""All that is known of one target, and how each of a worker's messages changes it."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import field

from fitlaws.reports.finding import Record, form_in

Counts = dict[str, dict[str, int]]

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
    about: Record | None = None
    """The target's part of a report before any case: its name, its laws, and its baseline's faults."""
    total: Progress = field(default_factory=Progress)
    runs: int = 0
    findings: dict[str, Record] = field(default_factory=dict)
    fixed: dict[str, Record] = field(default_factory=dict)
    """In a search against another target, the faults that only that one has."""
    merged: dict[str, str] = field(default_factory=dict)
    """The keys of findings that turned out to be another, each with that one's."""
    proven: set[str] = field(default_factory=set)
    """The findings that this run has shown to be new. A worker with less luck does not retire them."""
    retired: list[Record] = field(default_factory=list)
    breakdowns: dict[str, Record] = field(default_factory=dict)
    exhausted: dict[str, Record] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    error: Record | None = None
    """Why the last run could not go on."""

    def apply(self, kind: str, body: Any) -> None:
        match kind:
            case "ready":
                self._begin(body)
            case "counts":
                add_counts(self.total.counts, body)
            case "time":
                self.total.advance(body[0], len(self.new_findings()), body[1])
            case "finding":
                self._add_finding(self.findings, body)
                self.proven.update([self.key_of(body["key"])] if body.get("evidence") else [])
            case "fixed":
                self._add_finding(self.fixed, body)
            case "merged":
                for findings in (self.findings, self.fixed):
                    self._merge(findings, {self.key_of(key) for key in body})
            case "retired" if body[0] not in self.proven:
                if finding := self.findings.pop(body[0], None):
                    gone = {"id": finding["id"], "law": finding["law"], "reason": body[1]}
                    self.retired = [*self.retired, gone][-_MAX_LISTED:]
            case "breakdown" | "retried":
                self._add_breakdown(body, kind == "breakdown")
            case "exhausted":
                self.exhausted[f"{body['operation']}: {body['scope']}"] = body
            case "refusal":
                self.refusals[body[0]] = body[1]
            case "failed":
                self.error = body

    def new_findings(self) -> list[Record]:
        """Those that the baseline does not cover."""
        return [finding for finding in self.findings.values() if "note" not in finding]

    def _begin(self, about: Record) -> None:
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

    def _add_finding(self, findings: dict[str, Record], new: Record) -> None:
        """The first case of a fault stays, so that a replay command once shown goes on working."""
        if old := findings.get(self.key_of(new["key"])):
            _absorb(old, new, likely=old["key"] != new["key"])
            return
        self.merged.pop(new["key"], None)
        twin = next((it for it in findings.values() if _same_fault(it, new)), None)
        findings[new["key"]] = dict(new)
        if twin:
            self._merge(findings, {twin["key"], new["key"]})

    def _merge(self, findings: dict[str, Record], keys: set[str]) -> None:
        """An entry of the baseline takes in the other; otherwise the earlier does."""
        pair = sorted((key for key in findings if key in keys), key=lambda key: not key.startswith("known "))
        if len(pair) == 2 and not (pair[1] in self.proven and "note" in findings[pair[0]]):
            kept, gone = pair
            self.proven.update([kept] if gone in self.proven else [])
            _absorb(findings[kept], findings.pop(gone), likely=True)
            self.merged = {key: kept if to == gone else to for key, to in self.merged.items()} | {gone: kept}

    def _add_breakdown(self, new: Record, happened: bool) -> None:
        old = self.breakdowns.get(new["key"])
        if old is None and len(self.breakdowns) >= _MAX_LISTED:
            del self.breakdowns[min(self.breakdowns, key=lambda key: _weight(self.breakdowns[key]))]
        times = (old["times"] if old else 0) + happened
        self.breakdowns[new["key"]] = (old if old and _weight(old) >= _weight(new) else new) | {
            "times": times
        }


def _same_fault(old: Record, new: Record) -> bool:
    """Two workers may meet one fault at once, and shrink it to different cases."""
    if old.get("unshrunk") or new.get("unshrunk") or old["key"].startswith("known "):
        return False
    if old.get("note") != new.get("note") or sorted(old["mutants"]) != sorted(new["mutants"]):
        return False
    pairs = [(form_in(one), form_in(other)) for one in old.get("forms", ()) for other in new["forms"][:1]]
    if any(one.similarity(other) or other.similarity(one) for one, other in pairs):
        return True
    return bool(old["id"] == new["id"] or (old["mutants"] and not old["law"].endswith("-crash")))


def _absorb(old: Record, new: Record, likely: bool) -> None:
    for name in ("laws", "covers"):
        old[name] = old[name] + [it for it in new[name] if it not in old[name]]
    forms = {(it["law"], it["symptom"], *it["needs"]): it for it in old.get("forms", ())}
    for number, form in enumerate(new.get("forms", ())):
        unsure = form["unsure"] or (likely and not number and not new["mutants"] and not form["crash"])
        forms.setdefault((form["law"], form["symptom"], *form["needs"]), form | {"unsure": unsure})
    old["forms"] = list(forms.values())
    if not (new["mutants"] or likely):  # A case has refuted it.
        old.update(mutants=[], diagnosis=None)


def _weight(breakdown: Record) -> int:
    """A case that broke the adapter again says most, and one that was never tried again least."""
    if breakdown.get("times") == 0:
        return -1
    return 0 if breakdown["repeats"] is None else 1 + bool(breakdown["repeats"]["failed"])
