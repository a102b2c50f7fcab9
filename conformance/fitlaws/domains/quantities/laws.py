"""The laws of `quantity`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

from attrs import frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.exchange import Exchange
from fitlaws.core.law import UNTESTED, LawResult, Skip, Violation, only_if
from fitlaws.core.registry import law, no_crash
from fitlaws.domains.quantities.cases import Counts, Quantity
from fitlaws.domains.quantities.dialect import Notation, notation_of
from fitlaws.domains.quantities.reading import bounded, reading_of, right_counts, unit_size

_PRINTING = -1
"""A step before any text's. A fault in printing is then reported alone, not as part of one in counting."""


@frozen
class Term:
    """A well-formed text, and what the system made of it."""

    index: int
    """A violation's step: of the faults that one case shows in several texts, the first is reported."""
    text: str
    amount: Fraction
    """In units of counting."""
    right: set[int | None]
    count: int | None
    printed: str | None


class Counted(Exchange[Quantity, Counts]):
    def __init__(self, case: Quantity, answer: Counts, dialect: Dialect) -> None:
        super().__init__(case, answer, dialect)
        self.notation, self.terms = notation_of(dialect), list[Term]()
        printed = answer["printed"] if self.notation.print else [None] * len(case.texts)
        for index, (text, count) in enumerate(zip(case.texts, answer["counts"], strict=True)):
            if reading := reading_of(text):
                amount = reading.value * 10**case.places
                right = right_counts(amount, self.notation) | ({None} if reading.is_far else set())
                self.terms.append(Term(index, text, amount, right, count, printed[index]))

    def within(self, term: Term) -> bool:
        return abs(term.amount) <= self.notation.limit


def said(count: int | None) -> str:
    return "refused" if count is None else str(count)


def _either(right: set[int | None]) -> str:
    return " or ".join(sorted(map(said, right)))


def _counts_are_right(terms: list[Term], symptom: str) -> LawResult:
    for term in terms:
        if term.count not in term.right:
            detail = f"{term.text} should be {_either(term.right)}, but is {said(term.count)}."
            return Violation(
                "refused" if term.count is None else symptom, detail, _either(term.right), term.index
            )
    return None if terms else UNTESTED


def _pairs(facts: Counted) -> list[tuple[Term, Term]]:
    """Smaller first. A far exponent's amount is not exact, so it is in no pair."""
    near = [term for term in facts.terms if not ((reading := reading_of(term.text)) and reading.is_far)]
    return list(combinations(sorted(near, key=lambda term: term.amount), 2))


def _first_wrong(*pair: Term) -> int:
    wrong = [term.index for term in pair if term.count not in term.right]
    return min(wrong, default=max(term.index for term in pair))


def _unless(applies: Callable[[Notation], bool], excuse: str) -> Skip:
    return only_if(lambda dialect: applies(notation_of(dialect)), excuse)


def _can_be_inexact(notation: Notation) -> bool:
    places = min(notation.places)
    finer = any(unit_size(unit) * 10**places < 1 for unit in notation.units_at(places))
    return notation.decimals or notation.exponents or finer


no_crash("quantity", "A parser indexes past the end of an empty text.")


@law("quantity.exact", "`1.5Gi` is 1610612736, and `0.3` at 3 places is 300.")
def _exact(facts: Counted) -> LawResult:
    """A text that stands for a whole number of units within the limit gives exactly that count."""
    whole = [term for term in facts.terms if facts.within(term) and term.amount.denominator == 1]
    return _counts_are_right(whole, "wrong-count")


@law(
    "quantity.rounding",
    "Rounding up, `0.1m` at 3 places is 1.",
    _unless(_can_be_inexact, "the notation cannot write a part of a unit"),
)
def _rounding(facts: Counted) -> LawResult:
    """A text between two counts is rounded, or refused, as the dialect says."""
    between = [term for term in facts.terms if facts.within(term) and term.amount.denominator != 1]
    return _counts_are_right(between, "misrounded")


@law(
    "quantity.round-trip",
    "`2000E` is not printed as `2`.",
    _unless(lambda notation: notation.print, "the system does not print quantities"),
)
def _round_trip(facts: Counted) -> LawResult:
    """What the system prints for a quantity reads back as the same count."""
    accepted = [term for term in facts.terms if term.count is not None]
    for term in accepted:
        reading = reading_of(term.printed or "")
        if reading is None:
            detail = f"{term.text} is printed as {term.printed!r}, which is no quantity."
            return Violation("unreadable", detail, step=_PRINTING)
        again = right_counts(reading.value * 10**facts.case.places, facts.notation)
        # Printing a count that is wrong already is the other laws' matter.
        if not again & ({term.count, *term.right} - {None}):
            detail = f"{term.text} is printed as {term.printed}, which reads back as {_either(again)}."
            return Violation("changed", detail, _either(term.right), _PRINTING)
    return None if accepted else UNTESTED


@law("quantity.limit", "`50E` is not 0, and not negative.")
def _limit(facts: Counted) -> LawResult:
    """A text beyond the limit is refused, or gives the limit, as the dialect says; it never wraps."""
    return _counts_are_right([term for term in facts.terms if not facts.within(term)], "overflowed")


@law("quantity.refuses-malformed", "`Gi`, left by a template whose variable was empty, is not 0.")
def _refuses_malformed(facts: Counted) -> LawResult:
    """A text that is no quantity is refused."""
    outcome: LawResult = UNTESTED
    for index, text in enumerate(facts.case.texts):
        if reading_of(text) is None:
            if (count := facts.answer["counts"][index]) is not None:
                detail = f"{text!r} is no quantity, but is read as {count}."
                return Violation("accepted", detail, "refused", index)
            outcome = None
    return outcome


@law("quantity.spellings-agree", "`1Ki`, `1024` and `1.024e3` agree.")
def _spellings_agree(facts: Counted) -> LawResult:
    """Two spellings of one amount give the same answer."""
    # At the negative limit, two answers are right for each spelling.
    floor = -facts.notation.limit
    equal = [(a, b) for a, b in _pairs(facts) if a.amount == b.amount >= floor and a.text != b.text]
    for a, b in equal:
        if a.count != b.count:
            detail = f"{a.text} equals {b.text}, but one is {said(a.count)} and the other {said(b.count)}."
            return Violation("differ", detail, step=_first_wrong(a, b))
    return None if equal else UNTESTED


@law("quantity.monotone", "`10E` does not count as less than `9E`.")
def _monotone(facts: Counted) -> LawResult:
    """A larger amount never gives a smaller count."""
    floor = -facts.notation.limit
    outcome: LawResult = UNTESTED
    for a, b in _pairs(facts):
        if a.amount == b.amount or a.count is None or b.count is None:
            continue
        if a.count > max(b.count, floor):
            detail = f"{a.text} is less than {b.text}, but counts as more: {a.count} against {b.count}."
            return Violation("reversed", detail, step=_first_wrong(a, b))
        outcome = None
    return outcome


@law(
    "quantity.sum",
    "`4Ei` + `4Ei` is not negative.",
    _unless(lambda notation: notation.sum != "unsupported", "the system does not add quantities"),
)
def _sum(facts: Counted) -> LawResult:
    """Counts add up exactly, and a sum beyond the limit is refused or gives the limit."""
    limit = facts.notation.limit
    counts = [term.count for term in facts.terms if term.count is not None and term.count == term.amount]
    # Systems differ on whether to round before adding, and with mixed signs the order matters at the limit.
    if len(counts) < max(2, len(facts.case.texts)):
        return UNTESTED
    if min(counts) < 0 and sum(map(abs, counts)) > limit:
        return UNTESTED
    right = bounded(sum(counts), limit, facts.notation.sum)
    if facts.answer["sum"] in right:
        return None
    detail = f"{' + '.join(facts.case.texts)} should be {_either(right)}, but is {said(facts.answer['sum'])}."
    return Violation(
        "overflowed" if sum(counts) > limit else "wrong-sum", detail, _either(right), len(counts)
    )
