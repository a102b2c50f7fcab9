"""Tells new failures from the rest: by comparing with a baseline, or with another target."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from attrs import evolve

from fitlaws.core.operation import Case
from fitlaws.core.verdict import Verdict
from fitlaws.engine.against import OnlyHere, Other, OtherJudge, ThereToo, shares, verdicts_of_other
from fitlaws.engine.finding import Evidence, Finding
from fitlaws.engine.known import Known
from fitlaws.engine.triage import Budget, Triage
from fitlaws.formats.baseline import Entry


class Comparison:
    """With a baseline, which may be empty. `TargetComparison` has the same interface."""

    against: str | None = None

    def __init__(self, new: Triage) -> None:
        self.new, self.triages = new, [new]
        self.known = Known(new.judge, new.faults)
        """The baseline's entries that excuse failures."""

    @property
    def findings(self) -> list[Finding]:
        return list(self.new.findings)

    @property
    def fixes(self) -> list[Finding]:
        """The faults that only the other target has."""
        return []

    def load_baseline(self, entries: Iterable[Entry]) -> list[Case]:
        """Returns the cases of the entries that no longer fail as they did."""
        return self.known.load(entries)

    def relevant(self, verdicts: Iterable[Verdict]) -> list[Verdict]:
        """Those that `take` has a use for."""
        return [it for it in verdicts if it.broken]

    def take(self, verdicts: Iterable[Verdict], budget: Budget) -> None:
        self.new.sort(self.relevant(verdicts), budget)

    def salvage(self, verdicts: Iterable[Verdict]) -> None:
        """As `take`, once the adapter has died."""
        self.new.salvage(self.relevant(verdicts))

    def identify(self, verdict: Verdict) -> Finding | None:
        """A failure that looks like both a regression and a known fault is not excused."""
        finding = self.new.identify(verdict)
        regressions = (it for it in self.new.findings if it.proven and it.resemblance(verdict))
        return next(regressions, finding) if finding and finding.entry else finding


class TargetComparison(Comparison):
    """Sorts failures into those of the target alone, the shared, and the fixed."""

    def __init__(self, new: Triage, other: Other) -> None:
        super().__init__(new)
        self.against = name = other.name
        self._ours, self.theirs = ours, theirs = new.judge, OtherJudge(other)
        theirs.passes = deque(maxlen=ours.passes.maxlen)
        self.shared, self.fixed = Triage(ours), Triage(theirs)
        self.triages += [self.shared, self.fixed]
        self._only_ours = OnlyHere(ours, theirs, Evidence(f"New: {name} does not fail", "."))
        self._only_theirs = OnlyHere(theirs, ours, Evidence("Fixed:", " no longer fails."))
        self._both = ThereToo(ours, theirs, f"{name} fails it too.")
        self._unproven = self._only_ours.unproven
        self._rare: list[Finding] = []

    @property
    def findings(self) -> list[Finding]:
        return self.new.findings + self.shared.findings + self._rare

    @property
    def fixes(self) -> list[Finding]:
        return self.fixed.findings

    def load_baseline(self, entries: Iterable[Entry]) -> list[Case]:
        """The entries only name the faults that both targets have. They excuse nothing, and none is stale."""
        return Known(self._ours, self.shared.faults).load(entries)

    def relevant(self, verdicts: Iterable[Verdict]) -> list[Verdict]:
        return list(verdicts)

    def salvage(self, verdicts: Iterable[Verdict]) -> None:
        """No failure can be shown to be new without running it again."""

    def take(self, verdicts: Iterable[Verdict], budget: Budget) -> None:
        ours = [(it.witness or it).trimmed() if it.broken else it for it in verdicts if it.judged]
        new: list[Verdict] = []
        shared: list[Verdict] = []
        fixed: list[Verdict] = []
        for follow in (False, True):
            own = [it for it in ours if it.direct != follow]
            others = verdicts_of_other(self._ours, self.theirs, [it.case for it in own], follow)
            for verdict, theirs in zip(own, others, strict=True):
                if verdict.broken:
                    (shared if shares(verdict, theirs) else new).append(verdict)
                if theirs and theirs.broken and not shares(theirs, verdict):
                    fixed.append(theirs)
        away = self.new.sort(new, budget, self._only_ours)
        self.shared.sort(shared + [it for it in away if it not in self._unproven], budget, self._both)
        for verdict in self._unproven:
            if all(it.verdict.key != verdict.key for it in self._rare):
                self._rare.append(self._unproven_finding(verdict))
        self._unproven.clear()
        self._only_theirs.unproven.clear()
        # The other's requests are not metered, so only what is unlike any fix so far is looked into.
        self.fixed.sort(fixed, evolve(budget, left=0), self._only_theirs)

    def identify(self, verdict: Verdict) -> Finding | None:
        verdict = verdict.trimmed()
        if self._only_ours.enters(verdict):
            return self.new.identify(verdict, self._only_ours)
        if verdict in self._unproven:
            return self._unproven_finding(verdict)
        return self.shared.identify(verdict, self._both) or Finding(verdict, excuse=self._both.excuse)

    def _unproven_finding(self, verdict: Verdict) -> Finding:
        excuse = f"It fails too rarely to tell whether {self.against} does too."
        return Finding(verdict, laws=set(verdict.broken), excuse=excuse, failures=1)
