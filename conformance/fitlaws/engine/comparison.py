"""A run against another target: sorts failures into those of the target alone, the shared, and the fixed."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from attrs import evolve

from fitlaws.core.verdict import Verdict
from fitlaws.engine.against import OnlyHere, Other, OtherJudge, ThereToo, second_opinions, shares
from fitlaws.engine.finding import Finding
from fitlaws.engine.triage import Budget, Triage


class Comparison:
    def __init__(self, new: Triage, other: Other) -> None:
        self.name = other.name
        self._ours, self.theirs = new.judge, OtherJudge(other)
        self.theirs.passes = deque(maxlen=self._ours.passes.maxlen)
        self.new, self.shared, self.fixed = new, Triage(self._ours), Triage(self.theirs)
        self._only_ours = OnlyHere(self._ours, self.theirs, f"New: {other.name} does not fail this case.")
        self._only_theirs = OnlyHere(self.theirs, self._ours, "Fixed: this case no longer fails.")
        self._both = ThereToo(self._ours, self.theirs, f"{other.name} fails it too.")
        self._rare: list[Finding] = []

    @property
    def unproven(self) -> list[Verdict]:
        return self._only_ours.unproven

    def take(self, verdicts: Sequence[Verdict], budget: Budget) -> None:
        ours = [(it.witness or it).trimmed() if it.broken else it for it in verdicts if it.judged]
        new: list[Verdict] = []
        shared: list[Verdict] = []
        fixed: list[Verdict] = []
        for follow in (False, True):
            own = [it for it in ours if it.direct != follow]
            opinions = second_opinions(self._ours, self.theirs, [it.case for it in own], follow)
            for verdict, theirs in zip(own, opinions, strict=True):
                if verdict.broken:
                    (shared if shares(verdict, theirs) else new).append(verdict)
                if theirs and theirs.broken and not shares(theirs, verdict):
                    fixed.append(theirs)
        away = self.new.sort(new, budget, self._only_ours)
        self.shared.sort(shared + [it for it in away if it not in self.unproven], budget, self._both)
        for verdict in self.unproven:
            if all(it.verdict.key != verdict.key for it in self._rare):
                self._rare.append(self._unproven_finding(verdict))
        self.unproven.clear()
        self._only_theirs.unproven.clear()
        # The other's requests are not metered, so only what is unlike any fix so far is looked into.
        self.fixed.sort(fixed, evolve(budget, left=0), self._only_theirs)

    def identify(self, verdict: Verdict) -> Finding | None:
        verdict = verdict.trimmed()
        if self._only_ours.enters(verdict):
            return self.new.identify(verdict, self._only_ours)
        if verdict in self.unproven:
            return self._unproven_finding(verdict)
        return self.shared.identify(verdict, self._both) or Finding(verdict, excuse=self._both.excuse)

    def _unproven_finding(self, verdict: Verdict) -> Finding:
        excuse = f"It fails too rarely to tell whether {self.name} does too."
        return Finding(verdict, laws=set(verdict.broken), excuse=excuse, failures=1)

    def excused(self) -> list[Finding]:
        """The failures that are not known to be new."""
        return self.shared.findings + self._rare
