"""How an entry of format 1 says which failures it covers. An update replaces these with recorded cases."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from attrs import frozen

from fitlaws.core import shape
from fitlaws.core.law import Failure
from fitlaws.core.registry import HOW_TO_LOAD, JUDGED, LAWS, TRAITS
from fitlaws.core.verdict import Verdict
from fitlaws.errors import Invalid

_OLD_TRAITS = frozenset(
    {
        "overcommit-in-demand",
        "device-in-overhead",
        "capacity-past-63-bits",
        "waiting-past-63-bits",
        "running-past-63-bits",
    }
)
"""Only signatures know these, so they are worked out only if one names them."""


@frozen
class Signature:
    law: str
    """A law's name, or a pattern such as `history.*`."""
    symptom: str | None
    needs: frozenset[str]
    """Traits that every such failure has."""
    also_with: frozenset[str] = frozenset()
    """Traits that it may have besides, or `*` for any."""

    @classmethod
    def of(cls, verdict: Verdict) -> Signature:
        return cls(*verdict.key, verdict.traits - verdict.operation.incidental)

    def resembles(self, verdict: Verdict) -> bool:
        """Might the failure shrink to this?"""
        if not fnmatchcase(verdict.law, self.law) or not self.needs - _OLD_TRAITS <= verdict.traits:
            return False
        # A crash's symptom may since have gained its place, or the caller of that.
        symptom = verdict.violation.symptom
        if self.symptom not in (None, symptom, symptom.partition(" (")[0], re.sub(", from .*", ")", symptom)):
            return False
        old = self.needs & _OLD_TRAITS
        if not old or isinstance(verdict.answer, Failure):
            return not old
        return old <= verdict.operation.old_traits(verdict.case, verdict.answer)

    def matches(self, verdict: Verdict) -> bool:
        allowed = self.needs | self.also_with | verdict.operation.incidental
        return ("*" in self.also_with or verdict.traits <= allowed) and self.resembles(verdict)

    def data(self) -> dict[str, object]:
        data = {
            "law": self.law,
            "symptom": self.symptom,
            "needs": sorted(self.needs),
            "also_with": sorted(self.also_with),
        }
        return {key: value for key, value in data.items() if value}


def read_signature(value: object, place: str) -> Signature:
    data = shape.record(value, place, ["law"], ["symptom", "needs", "also_with"])
    law = shape.text(data["law"], f"{place}.law")
    if not (operations := [JUDGED[it.op] for it in LAWS.values() if fnmatchcase(it.name, law)]):
        raise Invalid(f"{place}.law", f"no law matches {law!r}; {shape.suggestion(law, LAWS)}\n{HOW_TO_LOAD}")
    traits = {name for name, it in TRAITS.items() if not it.role}
    if not all(it.exact for it in operations):
        traits |= {*TRAITS, *_OLD_TRAITS}
    needs = frozenset(shape.one_of(*item, traits) for item in shape.items(data, "needs", place))
    also_with = frozenset(
        shape.one_of(*item, {"*", *traits}) for item in shape.items(data, "also_with", place)
    )
    symptom = None if data.get("symptom") is None else shape.text(data["symptom"], f"{place}.symptom")
    if "*" in also_with and not needs and not symptom:
        raise Invalid(place, "would cover a whole law; give the symptom or the traits that the fault needs")
    return Signature(law, symptom or None, needs, also_with)
