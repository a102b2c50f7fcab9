"""A finding: one fault, with the means to know it again."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from attrs import define, field, frozen

from fitlaws.engine.diagnose import Diagnosis
from fitlaws.engine.judge import Verdict

if TYPE_CHECKING:
    from fitlaws.baseline import Entry


@frozen
class Signature:
    """The shrunk failures that belong to one fault."""

    law: str
    """A law's name, or a pattern such as `history.*`."""
    symptom: str | None
    needs: frozenset[str]
    """Traits that every such failure has."""
    also_with: frozenset[str] = frozenset()
    """Traits that it may have besides, or `*` for any. Another trait marks another fault."""

    @classmethod
    def of(cls, verdict: Verdict) -> Signature:
        return cls(*verdict.key, verdict.traits - verdict.operation.loose)

    def resembles(self, verdict: Verdict) -> bool:
        """Might the failure shrink to this?"""
        if self.symptom not in (None, verdict.violation.symptom) or not fnmatchcase(verdict.law, self.law):
            return False
        return self.needs <= verdict.traits

    def matches(self, verdict: Verdict) -> bool:
        if not self.resembles(verdict):
            return False
        return (
            "*" in self.also_with or verdict.traits <= self.needs | self.also_with | verdict.operation.loose
        )


@define(eq=False)
class Finding:
    verdict: Verdict
    """On the smallest case."""
    diagnosis: Diagnosis | None = None
    signatures: list[Signature] = field(factory=list)
    entry: Entry | None = None
    """The baseline's entry, if the fault is a known one."""
    repeats: tuple[int, int] | None = None
    """How many of how many further runs of the case failed, if not all did."""
    laws: set[str] = field(factory=set)
    """Every law that a failure of this fault broke."""
    failures: int = 0
    presumed: int = 0
    """Failures that resemble this fault, and that the run had no budget left to shrink."""
