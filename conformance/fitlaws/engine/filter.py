"""What keeps a failure's standing, as new or as shared, while it is shrunk and sorted."""

from __future__ import annotations

from fitlaws.core.verdict import Verdict
from fitlaws.engine.finding import Finding


class Filter:
    """This one lets everything through."""

    excuse: str | None = None
    """Why its findings do not fail the run, if they do not."""

    def __init__(self, evidence: str | None = None) -> None:
        self._evidence = evidence
        self.proof = evidence is not None
        """Whether a failure that enters is new beyond doubt."""

    def enters(self, verdict: Verdict) -> bool:
        """Is this failure, as it was met, of the wanted sort?"""
        return True

    def keeps(self, verdict: Verdict) -> bool:
        """A quick test of a step in its shrinking."""
        return True

    def proves(self, verdict: Verdict) -> bool:
        """May this shrunk case be shown in its place?"""
        return self.keeps(verdict)

    def admits(self, finding: Finding) -> bool:
        """May it be put down to this finding?"""
        return True

    def evidence(self, shrunk: bool) -> str | None:
        return self._evidence


UNFILTERED = Filter()
