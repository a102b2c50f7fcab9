"""What the engine needs to know about an operation and its cases."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from attrs import field, frozen

from fitlaws.core import codec
from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import AnswerT, Exchange
from fitlaws.core.law import Failure, Law, Violation
from fitlaws.core.source import Source
from fitlaws.core.wire import Data, encode, plain
from fitlaws.errors import Invalid


class Case(codec.Whole):
    """A request that can be saved, replayed and sent to any adapter. Each operation has a frozen subclass."""

    operation: ClassVar[AnyOperation]

    @property
    def data(self) -> Data:
        return {"op": self.op, **codec.write(self)}

    def arguments(self) -> Data:
        """Its fields as they would come off the wire: a copy that a system may keep or change."""
        fields: Data = plain(codec.write(self))
        return fields

    @cached_property
    def text(self) -> bytes:
        return encode(self.data)

    @cached_property
    def extreme(self) -> bool:
        return self.operation.extreme(self)


CaseT = TypeVar("CaseT", bound=Case)


def _nothing(*_: object) -> None:
    return None


def _none(*_: object) -> frozenset[Any]:
    return frozenset()


@frozen(eq=False, kw_only=True)
class Family(Generic[CaseT]):
    """Operations whose cases are made of the same pieces, so that one fault can show in several of them."""

    directions: Mapping[str, str] = field(factory=dict)
    """Symptoms that err in the same direction have the same value."""
    details: Callable[[CaseT], frozenset[str]] = _none
    """Finer than traits: a shrink may gain or lose them, so only an experiment shows that one matters."""
    counts: Callable[[CaseT], Mapping[str, int]] = lambda case: {}
    """How many there are of each piece, by its noun."""
    swaps: Callable[[CaseT], Iterable[CaseT]] = _none
    """Cases of the same size, each without one of the details."""
    otherwise_disturbed: Callable[[CaseT], Iterable[CaseT]] = _none
    """The case with a kindred disturbance in the place of one of its own."""
    restated: Callable[[CaseT], Iterable[CaseT]] = _none
    """Cases of the same shape, with ordinary amounts in the place of extreme ones."""
    near: Callable[[CaseT, Source], CaseT] | None = None
    """A case a few random edits away. Like a shrink, it may be invalid."""
    further: Callable[[CaseT, Source], CaseT] | None = None
    """As `near`, but the edits may also bring new features."""
    stretched: Callable[[CaseT, Source], CaseT] | None = None
    """The case with one of its pieces many times over. It too may be invalid."""
    renamed: Callable[[CaseT, int, Dialect], CaseT] = lambda case, number, dialect: case
    """One of many cases that mean the same, for a system whose choices follow the hashes of names."""


@frozen(eq=False, kw_only=True)
class Operation(Generic[CaseT, AnswerT]):
    case: type[CaseT]
    result: object
    """The type of an answer, or None if no adapter answers this operation by itself."""
    laws: list[Law] = field(factory=list)
    """Filled in by the registry. The first is `no-crash`."""
    cases: int
    """How many cases a default check generates."""
    generate: Callable[[Source, Dialect], CaseT]
    validate: Callable[[CaseT], CaseT] = lambda case: case
    """The case with what it implies filled in, or `Invalid`. The shrinker relies on it to drop nonsense."""
    outside: Callable[[CaseT, Dialect], str | None] = _nothing
    """Why a valid case may not be sent under a dialect, if it may not."""
    read_answer: Callable[[CaseT, object, Dialect], AnswerT]
    """Raises `Invalid` if a result has the wrong shape: that is a broken adapter, not a finding."""
    read_usual: Callable[[CaseT, object, Dialect], AnswerT | None] | None = None
    """Reads a Python object's own result, and shares nothing with it. None leaves it to `read_answer`."""
    check_dialect: Callable[[Dialect], object] = _nothing
    study: Callable[[CaseT, AnswerT, Dialect], Exchange[CaseT, Any]] = Exchange
    judges_refusals: bool = False
    """Whether laws see a `Failure` of type "refused" as the answer. Otherwise that case is unchecked."""
    reference: Callable[[tuple[type, ...], Dialect | None], Callable[[CaseT], AnswerT]] | None = None
    """The reference with the changes of some mutants, and perhaps in the dialect of another system."""
    traits: Callable[[CaseT], frozenset[str]]
    """What is notable in a case. Those that are left after shrinking help to tell faults apart."""
    extreme: Callable[[CaseT], bool]
    """Whether a case has an amount that people do not write."""
    seen: Callable[[CaseT, AnswerT], frozenset[str]] = _none
    """Further traits that only the answer shows."""
    old_traits: Callable[[CaseT, AnswerT], frozenset[str]] = _none
    """Those that only baselines of format 1 know."""
    incidental: frozenset[str] = frozenset()
    """Traits that come and go among the smallest cases of one fault, and so never mark another."""
    classes: Callable[[CaseT], Iterable[str]] = _none
    """Further classes of input, counted beside the traits to show what a run reached."""
    behaviours: Callable[[CaseT, AnswerT], Iterable[str]] = _none
    """What the system did, in words. The long search keeps a case that shows a new one."""
    scopes: Mapping[str, Callable[[], Iterable[CaseT]]] = field(factory=dict)
    """Sets of cases small enough to try whole, each under its description."""
    family: Family[Any] = field(factory=Family)
    steps: Callable[[CaseT], int] = lambda case: 1
    before: Callable[[CaseT, int], CaseT | None] = _nothing
    """The part of a sequence that comes before a step."""
    shrinks: Callable[[CaseT, bool], Iterable[CaseT]]
    """Simpler cases, likeliest first; invalid ones are dropped. With False, only small steps that are
    unlikely to leave one fault for another. With True, leaps too."""
    exact: bool = True
    """Whether a mutant can predict a real system's wrong answer, or only which law breaks where."""
    comparable: Callable[[CaseT, AnswerT], Hashable] = lambda case, answer: repr(answer)
    """What of a wrong answer must be equal for a mutant to agree with it. No lawful choice is part of it."""
    orders: Callable[[CaseT], Iterable[CaseT]] = lambda case: (case,)
    """The same case in other orders that a system is free to use. A mutant may agree in any of them."""
    rarer_orders: Callable[[CaseT], Iterable[CaseT]] = _none
    """Those too many to try on each failure. A shrunk one is tried in them before it counts as new."""
    contains: Callable[[Any, Violation], Iterable[tuple[Case, object]]] = _none
    """Given the `Exchange`: simpler requests inside a failing case, each with the answer or the symptom
    that would account for the failure, or None if any would. The failure then belongs to its finding."""
    describe: Callable[[CaseT, AnswerT | Failure, Violation | None], list[str]]
    """A case and its answer as a few short lines."""

    @property
    def name(self) -> str:
        return self.case.op


AnyOperation: TypeAlias = Operation[Any, Any]


def valid_cases(drafts: Iterable[Case], but: Iterable[bytes] = ()) -> Iterator[Case]:
    """Each of the drafts that is valid, once. `but` are the texts of cases to leave out."""
    met = set(but)
    for draft in drafts:
        with suppress(Invalid):
            case = draft.operation.validate(draft)
            if (text := case.text) not in met:
                met.add(text)
                yield case


def as_array(cases: Iterable[Case]) -> bytes:
    return encode([case.data for case in cases])
