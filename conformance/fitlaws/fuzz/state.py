"""All that is known of one target, and how each of a worker's messages changes it."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import field

from fitlaws.reports.record import Record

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
                self._add_finding(body)
            case "retired":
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
        self.retired = []
        self.total.counts.pop("unsorted", None)
        self.findings = {finding["key"]: finding for finding in self.new_findings()}
        for known in about["known"]:
            self._add_finding(known | {"key": f"known {known['id']}"})
        for breakdown in self.breakdowns.values():
            breakdown["times"] = 0

    def _add_finding(self, new: Record) -> None:
        """The first case of a fault stays, so that a replay command once shown goes on working."""
        twins = (it for it in self.new_findings() if it["id"] == new["id"] and not it.get("unshrunk"))
        old = self.findings.get(new["key"]) or next(twins, None)
        if old is None:
            self.findings[new["key"]] = dict(new)
            return
        for field_name in ("laws", "covers"):
            old[field_name] = old[field_name] + [it for it in new[field_name] if it not in old[field_name]]

    def _add_breakdown(self, new: Record, happened: bool) -> None:
        old = self.breakdowns.get(new["key"])
        if old is None and len(self.breakdowns) >= _MAX_LISTED:
            del self.breakdowns[min(self.breakdowns, key=lambda key: _weight(self.breakdowns[key]))]
        times = (old["times"] if old else 0) + happened
        self.breakdowns[new["key"]] = (old if old and _weight(old) >= _weight(new) else new) | {
            "times": times
        }


def _weight(breakdown: Record) -> int:
    """A case that broke the adapter again says most, and one that was never tried again least."""
    if breakdown.get("times") == 0:
        return -1
    return 0 if breakdown["repeats"] is None else 1 + bool(breakdown["repeats"]["failed"])
