"""What the engine needs to know about an operation. `fitlaws.domains` lists them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Hashable, Iterable, Mapping
from enum import Enum
from typing import Any, TypeAlias

from attrs import define, field, frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Case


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
    expected: Any = None
    step: int = 0
    """In a sequence, where it broke. Only the violations of the earliest step are kept."""
    extent: Hashable = None
    """In a sequence, what else a mutant must predict. It may not depend on a lawful choice."""


class Untested(Enum):
    """A law's answer when the case gives it nothing to check. Such a case is not counted as a pass."""

    UNTESTED = "vacuous"


UNTESTED = Untested.UNTESTED

LawResult: TypeAlias = Violation | Untested | None
FollowUp: TypeAlias = Generator[Case, Any, LawResult]
"""A law that needs more answers yields each request, and is sent its result or a `Failure`."""


@define
class Exchange:
    """What a law looks at."""

    case: Case
    answer: Any
    dialect: Dialect
    facts: Any = None
    """The operation's `study` of the other three, made once for all its laws."""


def _always(dialect: Dialect) -> None:
    return None


@frozen(eq=False)
class Law:
    name: str
    meaning: str
    example: str
    check: Callable[[Exchange], LawResult | FollowUp]
    """Returns None if the law held."""
    excuse: Callable[[Dialect], str | None] = _always
    """Why the law does not apply under a dialect, if it does not."""
    required: bool = False
    """Whether a run that never tests it has no verdict. That is so for the laws that users add."""


def no_crash(operation: str, example: str) -> Law:
    """The law that every operation has first. The engine itself breaks it when an answer is a crash."""
    meaning = "A valid request is answered or cleanly refused, and never crashes the system."
    return Law(f"{operation}.no-crash", meaning, example, lambda exchange: None)


def _nothing(*_: Any) -> None:
    return None


@frozen(eq=False, kw_only=True)
class Family:
    """Operations whose cases are made of the same pieces, so that one fault can show in several of them."""

    directions: Mapping[str, str] = field(factory=dict)
    """Symptoms that err in the same direction have the same value. Any other leans as its law does."""
    details: Callable[[Case], frozenset[str]] = lambda case: frozenset()
    """Finer than traits: a shrink may gain or lose them, so only an experiment shows that one matters."""
    counts: Callable[[Case], Mapping[str, int]] = lambda case: {}
    """How many there are of each piece, by its noun."""
    swaps: Callable[[Case], Iterable[Case]] = lambda case: ()
    """Cases of the same size, each without one of the details."""
    near: Callable[[Case, Source], Case] | None = None
    """A case a few random edits away. Like a shrink, it may be invalid."""
    renamed: Callable[[Case, int, Dialect], Case] = lambda case, number, dialect: case
    """One of many cases that mean the same, for a system whose choices follow the hashes of names."""


@frozen(eq=False, kw_only=True)
class Operation:
    name: str
    laws: tuple[Law, ...]
    """`no_crash` first, then the most general: a finding is named after the first law that it breaks."""
    cases: int
    """How many cases a default check generates."""

    generate: Callable[[Source, Dialect], Case]
    read: Callable[[Case], Case]
    """The case with its defaults filled in, or `Invalid`. The shrinker relies on it to drop nonsense."""
    outside: Callable[[Case, Dialect], str | None] = _nothing
    """Why a valid case may not be sent under a dialect, if it may not."""
    check_answer: Callable[[Case, Any, Dialect], object]
    """Raises `Invalid` if a result has the wrong shape: that is a broken adapter, not a finding."""
    check_dialect: Callable[[Dialect], object] = _nothing
    study: Callable[[Case, Any, Dialect], Any] = _nothing
    judges_refusals: bool = False
    """Whether laws see a `Failure` of type "refused" as the answer. Otherwise that case is unchecked."""
    asks: Callable[[Dialect], Collection[str]] = lambda dialect: ()
    """Further operations that an adapter must have, because this one's laws ask them."""

    traits: Callable[[Case], frozenset[str]]
    """What is notable in a case. Those that are left after shrinking help to tell faults apart."""
    seen: Callable[[Case, Any], frozenset[str]] = lambda case, answer: frozenset()
    """Further traits that only the result shows."""
    incidental: frozenset[str] = frozenset()
    """Traits that come and go among the smallest cases of one fault, and so never mark another."""
    classes: Callable[[Case], Iterable[str]] = lambda case: ()
    """Further classes of input, counted beside the traits to show what a run reached."""

    family: Family
    before: Callable[[Case, int], Case | None] = _nothing
    """The part of a sequence that comes before a step."""

    shrinks: Callable[[Case, bool], Iterable[Case]]
    """Simpler cases, likeliest first; invalid ones are dropped. With False, only small steps that are
    unlikely to leave one fault for another. With True, leaps too."""
    exact: bool = True
    """Whether a mutant can predict a real system's wrong answer, or only which law breaks where."""
    comparable: Callable[[Any], Hashable] = field(default=repr)
    """What of a wrong result must be equal for a mutant to agree with it."""
    orders: Callable[[Case], Iterable[Case]] = lambda case: (case,)
    """The same case in other orders that a system is free to use. A mutant may agree in any of them."""

    contains: Callable[[Exchange, Violation], Iterable[tuple[Case, Any]]] = lambda exchange, violation: ()
    """Simpler requests inside a failing case, each with the result that would account for the failure, or
    with None if any wrong result would. The failure then belongs to the finding of that request."""

    describe: Callable[[Case, Any, Violation | None], list[str]]
    """A case and its answer, which may be a `Failure`, as a few short lines."""
