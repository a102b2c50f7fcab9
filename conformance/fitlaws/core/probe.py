"""What a probe is: a few questions that tell one dialect choice."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

from attrs import define, field, frozen

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case

AnyChoice: TypeAlias = Choice[Any]
Status: TypeAlias = Literal["sure", "unknown", "question", "unprobed"]


@frozen
class Guess:
    status: Status
    """With "question", `value` would explain the answers, but so would a fault. It is never suggested."""
    value: object
    why: str = field(eq=False)
    least: object = None
    """The part of a list that is sure, although the rest is not."""


class Unanswered(Exception):
    """Its `failure` is "refused" if the case was turned down, "crash", or else "broken"."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure

    def guess(self, off: object) -> Guess:
        """`off` is the choice of a system that lacks what the case has, if there is one."""
        kind, said = self.failure.type, self.failure.message
        if off is None or kind == "broken":
            return Guess("unknown", None, said if kind == "broken" else f"{kind}: {said}")
        if kind == "refused" or said.startswith("NotImplementedError"):
            return Guess("sure", off, f"it turns the case down: {said}")
        return Guess("question", off, f"it crashes: {said}")


@define(eq=False)
class Survey:
    """The probing of one operation."""

    op: str
    declared: Dialect
    """Only for phrasing questions."""
    send: Callable[[Case, Dialect], object]
    found: dict[AnyChoice, Guess] = field(factory=dict)
    asked: list[tuple[Case, object]] = field(factory=list)
    """The running probe's cases and answers, the most telling last."""

    def ask(self, case: Case, dialect: Dialect) -> object:
        self.asked.append((case, answer := self.send(case, dialect)))
        if isinstance(answer, Failure):
            raise Unanswered(answer)
        return answer

    def shows(self, choice: AnyChoice, value: object) -> bool:
        return self.found.get(choice) == Guess("sure", value, "")


@frozen
class Probe:
    choice: AnyChoice
    ops: tuple[str, ...]
    ask: Callable[[Survey], Guess]
    off: object
    """The value for a system that turns the questions down."""
    stays: Callable[[object], bool]
    """Whether a declared value asks more than the default, and so stays if the probe cannot tell."""
    hints: Callable[[object], Iterable[object]]
    """Given the declared value, the others that a finding may name."""


PROBES: list[Probe] = []
"""In the order in which they run: each may rely on those before it."""
HARMLESS: set[str] = set()
"""The symptoms that are no overcommit, so that a choice may be named for them."""
NO_POLICY: set[str] = set()
"""Traits on which no policy depends. A failure that needs one shows that the system is right without it."""
