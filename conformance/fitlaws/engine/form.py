"""A form: one way in which a fault shows. This file alone says when two failures are likely one fault."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from attrs import field, frozen

from fitlaws.core.registry import JUDGED, TRAITS
from fitlaws.core.verdict import Verdict

_COMMON = frozenset({"other-kind", "several-tasks", "several-kinds"})
"""Conditions that so many cases have that sharing one says little."""
_KINDS = frozenset({"cpu", "memory", "other-kind"})
_ODD_AMOUNTS = frozenset({"huge", "fraction", "lookalike"})
"""A failure that needs one of these has its own cause too, unless it is a history, which shrinks badly."""
_PLACE = re.compile(r"\(in [^()]*\)$")


def _with_role(role: str, conditions: frozenset[str]) -> frozenset[str]:
    return frozenset(it for it in conditions if it in TRAITS and TRAITS[it].role == role)


def crash_of(verdict: Verdict) -> str | None:
    """What tells one crash from another: the kind of error, and the line that raised it.

    If the adapter does not say where that was, the words of the message that are not the case's own must do.
    """
    if not verdict.law.endswith("-crash"):
        return None
    message = verdict.violation.detail.partition("crashed: ")[2]
    if place := _PLACE.search(message):
        return f"{kind_of_crash(verdict)} {place[0]}"
    own = {word for text in _texts(verdict.case.data) for word in re.findall(r"\w+", text)}
    words = re.findall(r"\w+", re.sub(r"'[^']*'|\"[^\"]*\"|[\[{].*[\]}]", "", message.partition("\n")[0]))
    return " ".join(dict.fromkeys(word for word in words if word.isalpha() and word not in own))


def kind_of_crash(verdict: Verdict) -> str | None:
    """Such as `KeyError`. Unlike the place, it outlasts edits to the system's code."""
    return verdict.violation.symptom.partition(" ")[0] if verdict.law.endswith("-crash") else None


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(item)


@frozen
class Form:
    """What a shrunk failure shows."""

    law: str
    symptom: str
    crash: str | None
    needs: frozenset[str]
    """Conditions without which its case was seen to pass."""
    has: frozenset[str]
    """All the conditions of its case."""
    flaky: bool = field(default=False, eq=False)
    """Whether its case was seen to pass too."""

    @classmethod
    def of(cls, verdict: Verdict, needs: frozenset[str], flaky: bool = False) -> Form:
        return cls(*verdict.key, crash_of(verdict), needs, verdict.conditions, flaky)

    @property
    def op(self) -> str:
        return self.law.partition(".")[0]

    @property
    def direction(self) -> str:
        return JUDGED[self.op].family.directions.get(self.symptom, self.law)

    @property
    def particular(self) -> frozenset[str]:
        return self.needs - _COMMON

    @property
    def decisive(self) -> frozenset[str]:
        """Rounding errors add up over tasks, so beside a fraction their number tells nothing."""
        vague = {"many-tasks"} if "fraction" in self.needs else set()
        return (_with_role("decisive", self.needs) | self.disturbances) - vague

    @property
    def disturbances(self) -> frozenset[str]:
        return _with_role("disturbance", self.needs)

    @property
    def routes(self) -> frozenset[str]:
        return _with_role("route", self.needs)

    def resembles(self, verdict: Verdict) -> bool:
        """Might the failure shrink to this?"""
        if self.crash is not None:
            return self.crash == crash_of(verdict)
        return (self.law, self.symptom) == verdict.key and self.needs <= verdict.conditions

    def matches(self, verdict: Verdict) -> bool:
        """Is the failure this form, with nothing in it that another fault might need?"""
        if not self.resembles(verdict):
            return False
        return self.crash is not None or verdict.traits <= self.has | verdict.operation.incidental

    def similarity(self, other: Form) -> int:
        """How strongly `other` looks like a further form of the same fault. 0 is not at all."""
        if self.crash is not None or other.crash is not None:
            return 100 * (self.crash == other.crash)
        if JUDGED[self.op].family != JUDGED[other.op].family:
            return 0
        # Any disturbance may bring to light what a decisive event has put wrong, or open the gap for a race.
        caused = self.decisive or (other.flaky and self.particular)
        # A race also seems to need whatever sets its timing.
        timing = other.decisive if self.decisive and other.flaky else other.disturbances
        routes = timing if caused and self.needs <= other.needs else frozenset()
        odd = other.needs & _ODD_AMOUNTS if JUDGED[other.op].exact else frozenset()
        if (other.decisive - routes | odd) - self.has:
            return 0
        same_way, shared = self.direction == other.direction, self.needs & other.has
        if not self.particular:
            return 1 + len(shared) if same_way and shared == self.needs and self.op == other.op else 0
        if shared == self.needs:
            return 2 + same_way + 4 * len(shared)
        # One slip in giving resources back shows after whichever event gives them back.
        rest = self.particular - self.routes
        return (
            same_way + 4 * len(shared)
            if rest and rest <= shared and (same_way or shared & self.routes)
            else 0
        )

    def shares_a_route(self, other: Form) -> bool:
        """A weaker likeness. It may join two findings that both fail the run, but never excuses one.

        Either this needs only some event and the other errs the same way after any event, or both show the
        same symptom after the same event.
        """
        ours, theirs = self.routes, other.routes
        if not (ours and theirs) or self.crash or other.crash or other.decisive - self.has:
            return False
        if self.needs & _KINDS and other.needs & _KINDS and not self.needs & other.needs & _KINDS:
            return False  # Each passes with the other's kind.
        if self.particular == ours:
            return self.direction == other.direction
        return (self.law, self.symptom) == (other.law, other.symptom) and bool(ours & theirs)


def in_general(forms: Sequence[Form], flaky: bool = False) -> list[Form]:
    """A race's forms, with only what they all need. The rest merely opened its gap.

    They count as a race if different disturbances have shown them, or for a failure that is `flaky`. What is
    left must be decisive, or for that failure more than a route, lest it stand for most failures of its law.
    """
    needs = frozenset.intersection(*(it.needs for it in forms)) if forms else frozenset()
    varied = len({it.disturbances for it in forms if it.disturbances}) > 1 and _with_role("decisive", needs)
    if not (varied or (flaky and needs - _COMMON - _with_role("route", needs))):
        return []
    has = frozenset().union(*(it.needs for it in forms))
    return [Form(*key, None, needs, has) for key in dict.fromkeys((it.law, it.symptom) for it in forms)]
