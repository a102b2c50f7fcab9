"""Quantity cases: a few amounts that are related, each in one of its spellings."""

from __future__ import annotations

from fractions import Fraction

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import show_number
from fitlaws.domains.quantities.cases import Quantity
from fitlaws.domains.quantities.dialect import Notation, notation_of
from fitlaws.domains.quantities.reading import MALFORMED, NO_DIGITS, WRAPPING_EXPONENTS, unit_size


def generate(source: Source, dialect: Dialect) -> Quantity:
    notation = notation_of(dialect)
    places = source.pick(notation.places)
    return Quantity(_texts(source, places, notation), places)


def _texts(source: Source, places: int, notation: Notation) -> list[str]:
    """An odd text stands alone: no law relates it to another."""
    if source.feature("malformed", 0.08):
        return [source.pick(MALFORMED)]
    if source.feature("no-digits", 0.05):
        return [source.pick(NO_DIGITS)]
    if notation.exponents and source.feature("far-exponent", 0.05):
        return [f"{source.between(1, 9)}e{source.pick(WRAPPING_EXPONENTS)}"]
    return [_spell(source, amount / 10**places, places, notation) for amount in _amounts(source, notation)]


def quantity_text(source: Source, places: int, notation: Notation) -> str:
    """One well-formed text."""
    return _spell(source, _amounts(source, notation)[0] / 10**places, places, notation)


def _amounts(source: Source, notation: Notation) -> list[Fraction]:
    """In units of counting. Later ones repeat the first, lie next to it, or fill it up to the limit."""
    beyond = source.feature("beyond-limit", 0.25)
    inexact = source.feature("inexact", 0.3)
    negative = notation.negative and source.feature("negative", 0.25)

    def fresh() -> Fraction:
        amount = _beyond(source, notation.limit) if beyond else _within(source, notation.limit)
        if inexact and source.chance(0.7):
            return amount + Fraction(source.pick((5, 1, 9, 25)), 10 ** source.pick((1, 2, 3, 6, 12)))
        return Fraction(amount)

    amounts = [fresh()]
    for _ in range(source.below(source.size(3))):
        relation = source.pick(("same", "next", "rest", "fresh"))
        if relation == "same":
            amounts.append(amounts[0])
        elif relation == "next":
            amounts.append(abs(amounts[0] + source.pick((1, -1))))
        elif relation == "rest":
            amounts.append(abs(notation.limit - sum(amounts, Fraction()) + source.pick((0, 1, -1))))
        else:
            amounts.append(fresh())
    return [-amount if negative and source.chance(0.7) else amount for amount in amounts]


def _within(source: Source, limit: int) -> int:
    style = source.pick(("small", "decimal", "binary", "edge", "any"))
    if style == "small":
        amount = source.below(12)
    elif style == "decimal":
        amount = source.between(1, 999) * 10 ** source.below(len(str(limit)))
    elif style == "binary":
        amount = source.between(1, 24) * 2 ** source.below(limit.bit_length()) * source.pick((1, 1000))
    elif style == "edge":
        amount = source.pick((limit, limit // 2 + 1, 2**53 + 1, 2**32, 2**31)) - source.below(2)
    else:
        amount = source.below(limit + 1)
    return amount if amount <= limit else limit - source.below(2)


def _beyond(source: Source, limit: int) -> int:
    style = source.pick(("edge", "decimal", "binary"))
    if style == "edge":
        return (limit + 1) * source.between(1, 3) + source.below(3)
    if style == "decimal":
        return int(source.between(1, 20) * 10 ** (len(str(limit)) + source.below(7)))
    return int(source.between(1, 9) * 2 ** (limit.bit_length() + source.below(12)))


def _spell(source: Source, value: Fraction, places: int, notation: Notation) -> str:
    """A text for the value or, in a notation too poor for it, for one close by."""
    sizes = {"": Fraction(1)} | {unit: unit_size(unit) for unit in notation.units_at(places)}
    if notation.exponents and source.chance(0.2):
        power = source.between(-9, 21)
        suffix = source.pick("eE") + source.pick((f"{power}", f"{power:+}"))
        sizes = {suffix: Fraction(10) ** power}

    # People choose a unit that makes the number short, so half of the spellings do.
    fits = [
        suffix for suffix, size in sizes.items() if _divides(size, value, 1000 if notation.decimals else 1)
    ]
    if fits and source.chance(0.5):
        suffix = max(fits, key=sizes.__getitem__)
    else:
        suffix = source.pick(fits or list(sizes))
    number = abs(value) / sizes[suffix]
    digits = show_number(number) if notation.decimals else str(round(number))
    if source.chance(0.1):
        digits = _pad(source, digits, notation)
    if value < 0:
        return f"-{digits}{suffix}"
    return f"{'+' if notation.negative and source.chance(0.03) else ''}{digits}{suffix}"


def _divides(size: Fraction, value: Fraction, steps: int) -> bool:
    return value.numerator * size.denominator * steps % (value.denominator * size.numerator) == 0


def _pad(source: Source, digits: str, notation: Notation) -> str:
    """The same number with more or fewer zeros."""
    options = ["0" + digits]
    if notation.decimals:
        options += (
            [digits + "0", digits.removeprefix("0")] if "." in digits else [digits + ".0", digits + "."]
        )
    return source.pick(options)
