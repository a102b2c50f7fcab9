"""What a law is: when it applies, and what it may answer."""

from collections.abc import Callable, Generator, Hashable
from typing import Any, TypeAlias

from attrs import frozen

from fitlaws.core.dialect import UNCHECKED, Dialect
from fitlaws.core.exchange import UNTESTED as UNTESTED
from fitlaws.core.exchange import Expectation, Untested


@frozen
class Failure:
    """An answer that is an error: `type` is "refused" or "crash"."""

    type: str
    message: str


@frozen
class Violation:
    """How a law was broken."""

    symptom: str
    """One of a few fixed words for this law. It tells faults apart, so it holds no ids or amounts."""
    detail: str
    """What was seen and why it is wrong, with this case's values."""
    expected: object = None
    step: int = 0
    """In a sequence, where it broke. Only the violations of the earliest step are kept."""
    extent: Hashable = None
    """In a sequence, what else a mutant must predict. It may not depend on a lawful choice."""


LawResult: TypeAlias = Violation | Untested | None
"""None if the law held."""
FollowUp: TypeAlias = Generator[Any, Any, LawResult]
"""A law that needs more answers yields each further case, and is sent its answer or a `Failure`."""

Skip: TypeAlias = Callable[[Dialect], str | None]
"""Says why a law does not apply under a dialect, if it does not."""


def only_if(
    applies: Callable[[Dialect], object], otherwise: str, beside: Skip = lambda dialect: None
) -> Skip:
    """The reason that `beside` gives comes first."""
    return lambda dialect: beside(dialect) or (None if applies(dialect) else otherwise)


ALWAYS = only_if(lambda dialect: True, "")


@frozen(eq=False)
class Law:
    name: str
    meaning: str
    example: str
    check: Callable[[Any], LawResult | FollowUp | Expectation]
    """Takes the operation's `Exchange`."""
    skip: Skip = ALWAYS
    rank: int = 100
    """A finding is named after the first law that it breaks: by rank, and then as they were registered."""
    required: bool = False
    """Whether a run that never tests it has no verdict. That is so for the laws that users add."""
    stepwise: bool = False
    """Whether `Exchange.held_stepwise` speaks for it."""

    def is_judged(self, dialect: Dialect) -> bool:
        return not self.skip(dialect) and self.name not in dialect[UNCHECKED]

    @property
    def op(self) -> str:
        return self.name.partition(".")[0]
