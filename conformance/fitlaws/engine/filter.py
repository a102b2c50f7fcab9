"""Keeps a failure new, or shared with another target, while it is shrunk and sorted."""

from __future__ import annotations

from fitlaws.core.verdict import Verdict
from fitlaws.engine.finding import Evidence, Finding


class Filter:
    """This base class lets every failure through."""

    excuse: str | None = None
    """Why its findings do not fail the run, if they do not."""
    evidence: Evidence | None = None
    """What shows that the failures which it lets through are new, if anything does."""
    shrunk_case = "this case"
    """What the evidence calls a case that is shown shrunk."""

    def enters(self, verdict: Verdict) -> bool:
        """Is this failure, before any shrinking, one of those wanted?"""
        return True

    def keeps(self, verdict: Verdict) -> bool:
        """A quick test of whether it still is, after a step of shrinking."""
        return True

    def proves(self, verdict: Verdict) -> bool:
        """A thorough test of whether the shrunk case may be shown instead of the original."""
        return self.keeps(verdict)

    def admits(self, finding: Finding) -> bool:
        """May the failure be attributed to this finding?"""
        return True


UNFILTERED = Filter()
