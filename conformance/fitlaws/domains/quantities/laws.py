"""The laws of `quantity`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from typing import Any

from attrs import frozen

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import UNTESTED, Exchange, Law, LawResult, Violation, no_crash
from fitlaws.core.wire import Case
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


@frozen
class Facts:
    notation: Notation
    terms: list[Term]

    def within(self, term: Term) -> bool:
        return abs(term.amount) <= self.notation.limit


def study(case: Case, answer: Any, dialect: Dialect) -> Facts:
    notation = notation_of(dialect)
    printed = answer["printed"] if notation.print else [None] * len(case["texts"])
    terms = []
    for index, (text, count) in enumerate(zip(case["texts"], answer["counts"], strict=True)):
        if reading := reading_of(text):
            amount = reading.value * 10 ** case["places"]
            right = right_counts(amount, notation) | ({None} if reading.is_far else set())
            terms.append(Term(index, text, amount, right, count, printed[index]))
    return Facts(notation, terms)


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


def _exact(exchange: Exchange) -> LawResult:
    facts: Facts = exchange.facts
    whole = [term for term in facts.terms if facts.within(term) and term.amount.denominator == 1]
    return _counts_are_right(whole, "wrong-count")


def _rounding(exchange: Exchange) -> LawResult:
    facts: Facts = exchange.facts
    between = [term for term in facts.terms if facts.within(term) and term.amount.denominator != 1]
    return _counts_are_right(between, "misrounded")


def _limit(exchange: Exchange) -> LawResult:
    facts: Facts = exchange.facts
    return _counts_are_right([term for term in facts.terms if not facts.within(term)], "overflowed")


def _refuses_malformed(exchange: Exchange) -> LawResult:
    outcome: LawResult = UNTESTED
    for index, text in enumerate(exchange.case["texts"]):
        if reading_of(text) is None:
            if (count := exchange.answer["counts"][index]) is not None:
                detail = f"{text!r} is no quantity, but is read as {count}."
                return Violation("accepted", detail, "refused", index)
            outcome = None
    return outcome


def _pairs(facts: Facts) -> list[tuple[Term, Term]]:
    """Smaller first. A far exponent's amount is not exact, so it is in no pair."""
    near = [term for term in facts.terms if not ((reading := reading_of(term.text)) and reading.is_far)]
    return list(combinations(sorted(near, key=lambda term: term.amount), 2))


def _first_wrong(*pair: Term) -> int:
    wrong = [term.index for term in pair if term.count not in term.right]
    return min(wrong, default=max(term.index for term in pair))


def _spellings_agree(exchange: Exchange) -> LawResult:
    # At the negative limit, two answers are right for each spelling.
    floor = -exchange.facts.notation.limit
    equal = [(a, b) for a, b in _pairs(exchange.facts) if a.amount == b.amount >= floor and a.text != b.text]
    for a, b in equal:
        if a.count != b.count:
            detail = f"{a.text} equals {b.text}, but one is {said(a.count)} and the other {said(b.count)}."
            return Violation("differ", detail, step=_first_wrong(a, b))
    return None if equal else UNTESTED


def _monotone(exchange: Exchange) -> LawResult:
    floor = -exchange.facts.notation.limit
    outcome: LawResult = UNTESTED
    for a, b in _pairs(exchange.facts):
        if a.amount == b.amount or a.count is None or b.count is None:
            continue
        if a.count > max(b.count, floor):
            detail = f"{a.text} is less than {b.text}, but counts as more: {a.count} against {b.count}."
            return Violation("reversed", detail, step=_first_wrong(a, b))
        outcome = None
    return outcome


def _round_trip(exchange: Exchange) -> LawResult:
    facts: Facts = exchange.facts
    accepted = [term for term in facts.terms if term.count is not None]
    for term in accepted:
        reading = reading_of(term.printed or "")
        if reading is None:
            detail = f"{term.text} is printed as {term.printed!r}, which is no quantity."
            return Violation("unreadable", detail, step=_PRINTING)
        again = right_counts(reading.value * 10 ** exchange.case["places"], facts.notation)
        # Printing a count that is wrong already is the other laws' matter.
        if not again & ({term.count, *term.right} - {None}):
            detail = f"{term.text} is printed as {term.printed}, which reads back as {_either(again)}."
            return Violation("changed", detail, _either(term.right), _PRINTING)
    return None if accepted else UNTESTED


def _sum(exchange: Exchange) -> LawResult:
    facts: Facts = exchange.facts
    limit = facts.notation.limit
    counts = [term.count for term in facts.terms if term.count is not None and term.count == term.amount]
    # Systems differ on whether to round before adding, and with mixed signs the order matters at the limit.
    if len(counts) < max(2, len(exchange.case["texts"])):
        return UNTESTED
    if min(counts) < 0 and sum(map(abs, counts)) > limit:
        return UNTESTED
    right = bounded(sum(counts), limit, facts.notation.sum)
    if exchange.answer["sum"] in right:
        return None
    detail = f"{' + '.join(exchange.case['texts'])} should be {_either(right)}, but is {said(exchange.answer['sum'])}."
    return Violation(
        "overflowed" if sum(counts) > limit else "wrong-sum", detail, _either(right), len(counts)
    )


def _unless(applies: Callable[[Notation], bool], excuse: str) -> Callable[[Dialect], str | None]:
    return lambda dialect: None if applies(notation_of(dialect)) else excuse


def _can_be_inexact(notation: Notation) -> bool:
    places = min(notation.places)
    finer = any(unit_size(unit) * 10**places < 1 for unit in notation.units_at(places))
    return notation.decimals or notation.exponents or finer


LAWS = (
    no_crash("quantity", "A parser indexes past the end of an empty text."),
    Law(
        "quantity.exact",
        "A text that stands for a whole number of units within the limit gives exactly that count.",
        "`1.5Gi` is 1610612736, and `0.3` at 3 places is 300.",
        _exact,
    ),
    Law(
        "quantity.rounding",
        "A text between two counts is rounded, or refused, as the dialect says.",
        "Rounding up, `0.1m` at 3 places is 1.",
        _rounding,
        _unless(_can_be_inexact, "the notation cannot write a part of a unit"),
    ),
    Law(
        "quantity.round-trip",
        "What the system prints for a quantity reads back as the same count.",
        "`2000E` is not printed as `2`.",
        _round_trip,
        _unless(lambda notation: notation.print, "the system does not print quantities"),
    ),
    Law(
        "quantity.limit",
        "A text beyond the limit is refused, or gives the limit, as the dialect says; it never wraps.",
        "`50E` is not 0, and not negative.",
        _limit,
    ),
    Law(
        "quantity.refuses-malformed",
        "A text that is no quantity is refused.",
        "`Gi`, left by a template whose variable was empty, is not 0.",
        _refuses_malformed,
    ),
    Law(
        "quantity.spellings-agree",
        "Two spellings of one amount give the same answer.",
        "`1Ki`, `1024` and `1.024e3` agree.",
        _spellings_agree,
    ),
    Law(
        "quantity.monotone",
        "A larger amount never gives a smaller count.",
        "`10E` does not count as less than `9E`.",
        _monotone,
    ),
    Law(
        "quantity.sum",
        "Counts add up exactly, and a sum beyond the limit is refused or gives the limit.",
        "`4Ei` + `4Ei` is not negative.",
        _sum,
        _unless(lambda notation: notation.sum != "unsupported", "the system does not add quantities"),
    ),
)
