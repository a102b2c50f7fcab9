"""What the laws made of one case."""

from __future__ import annotations

from copy import copy
from typing import Any

from mypy_extensions import mypyc_attr

from fitlaws.core.law import Failure, Violation
from fitlaws.core.operation import AnyOperation, Case


@mypyc_attr(serializable=True)
class Verdict:
    def __init__(
        self,
        case: Case,
        answer: Any,
        held: list[str],
        broken: dict[str, Violation],
        direct: bool = True,
        witness: Verdict | None = None,
    ) -> None:
        self.case, self.answer, self.held = case, answer, held
        self.broken = broken
        """The most telling first."""
        self.direct = direct
        """Whether the first law was broken by this answer alone, without further requests."""
        self.witness = witness
        """If this answer is right, a further request whose answer is wrong by itself."""
        self._traits: frozenset[str] | None = None
        self._conditions: frozenset[str] | None = None
        self._classes: frozenset[str] | None = None

    @property
    def operation(self) -> AnyOperation:
        return self.case.operation

    @property
    def judged(self) -> bool:
        return bool(self.held or self.broken)

    @property
    def law(self) -> str:
        return next(iter(self.broken))

    @property
    def violation(self) -> Violation:
        return self.broken[self.law]

    @property
    def key(self) -> tuple[str, str]:
        return self.law, self.violation.symptom

    @property
    def traits(self) -> frozenset[str]:
        if self._traits is None:
            self._traits = self.operation.traits(self.case)
            if not isinstance(self.answer, Failure):
                self._traits |= self.operation.seen(self.case, self.answer)
        return self._traits

    @property
    def conditions(self) -> frozenset[str]:
        """All in the case that a fault might need."""
        if self._conditions is None:
            self._conditions = self.traits | self.operation.family.details(self.case)
        return self._conditions

    @property
    def classes(self) -> frozenset[str]:
        """Of input: the traits, and those that only show what a run reached."""
        if self._classes is None:
            self._classes = self.traits.union(self.operation.classes(self.case))
        return self._classes

    def with_case(self, case: Case) -> Verdict:
        """For a case that means the same."""
        other = copy(self)
        other.case = case
        return other

    def trimmed(self) -> Verdict:
        """A failure without the steps after the broken one, which change nothing before them."""
        steps = self.violation.step + 1
        longer = self.direct and self.operation.steps(self.case) > steps
        case = self.operation.before(self.case, steps) if longer else None
        return Verdict(case, self.answer[:steps], self.held, self.broken) if case else self

    @property
    def passed(self) -> bool:
        return bool(self.held and not self.broken)

    @property
    def tested(self) -> bool:
        """Whether a law had more to say than that nothing crashed."""
        held = self.held
        return bool(self.broken or len(held) > 1 or (held and not held[0].endswith(".no-crash")))
