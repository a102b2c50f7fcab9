"""What a law is shown, what more it may ask for, and how it says that it had nothing to check."""

from collections.abc import Callable
from enum import Enum
from typing import Any, Final, Generic, TypeVar

from mypy_extensions import mypyc_attr

from fitlaws.core.dialect import Dialect

CaseT = TypeVar("CaseT")
AnswerT = TypeVar("AnswerT")


class Untested(Enum):
    """A law's result when the case gives it nothing to check. Such a case is not counted as a pass."""

    UNTESTED = "untested"


UNTESTED: Final = Untested.UNTESTED


@mypyc_attr(allow_interpreted_subclasses=True)
class Exchange(Generic[CaseT, AnswerT]):
    """A case with its answer. An operation's subclass works out, once, what several of its laws need."""

    held_stepwise: list[str] | None = None
    """If it has judged each step, and no law broke: the laws that held. Their checks need not be called."""

    def __init__(self, case: CaseT, answer: AnswerT, dialect: Dialect) -> None:
        self.case, self.answer, self.dialect = case, answer, dialect


class Expectation:
    """Further cases that must all get one answer. It costs less than a `FollowUp`, and one round trip.

    `detail` is given a case and the other answer that it got. A `Failure` is no answer, and tests nothing.
    """

    def __init__(
        self, cases: list[Any], answer: object, symptom: str, detail: Callable[[Any, Any], str]
    ) -> None:
        self.cases, self.answer, self.symptom, self.detail = cases, answer, symptom, detail
