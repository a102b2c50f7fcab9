"""A quantity case: reading it, telling its traits, and making it simpler."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NotRequired, TypedDict

from attrs import evolve, frozen

from fitlaws.core import codec
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import trait, traits
from fitlaws.core.wire import is_ordinary
from fitlaws.domains.quantities.dialect import notation_of, read_places
from fitlaws.domains.quantities.reading import (
    MALFORMED,
    MAX_LENGTH,
    NO_DIGITS,
    WRAPPING_EXPONENTS,
    Reading,
    reading_of,
    unsupported,
)
from fitlaws.errors import Invalid

INCIDENTAL = frozenset({"decimals", "exponent", "unit", "scaled", "several", "inexact"})
"""One fault shows in many spellings. The law and its symptom already tell most of these apart."""

_INT64 = 2**63 - 1


trait("beyond-limit", "an amount beyond 64 bits")
traits("decimals exponent far-exponent inexact malformed negative no-digits scaled several unit")


@frozen
class Quantity(Case):
    op = "quantity"
    texts: list[str]
    places: int = 0


codec.SCHEMAS[int | None] = {"type": ["integer", "null"]}  # A count may be negative.


class Counts(TypedDict):
    """None stands for a refusal."""

    counts: list[int | None]
    printed: NotRequired[list[str | None]]
    sum: NotRequired[int | None]


def validate(case: Quantity) -> Quantity:
    texts = case.texts
    if not texts:
        raise Invalid("texts", "needs at least one text")
    for index, text in enumerate(texts):
        if len(text) > MAX_LENGTH:
            raise Invalid(f"texts[{index}]", f"is longer than {MAX_LENGTH} characters")
    read_places(case.places, "places")
    return case


def outside(case: Quantity, dialect: Dialect) -> str | None:
    notation = notation_of(dialect)
    if case.places not in notation.places:
        return f"the system does not count at {case.places} decimal places"
    for text in case.texts:
        reading = reading_of(text)
        if reading is None:
            if text not in (*MALFORMED, *NO_DIGITS):
                return f"{text!r} is no quantity here, but some systems give it a meaning"
        elif reason := unsupported(reading, case.places, notation):
            return f"the system does not read {reason}"
        elif reading.is_far and (reading.exponent not in WRAPPING_EXPONENTS or len(case.texts) > 1):
            return f"a system might take hours to expand the exponent of {text}"
    return None


def traits_of(case: Quantity) -> frozenset[str]:
    found = {"scaled": case.places > 0, "several": len(case.texts) > 1}
    names = {name for name, present in found.items() if present}
    for text in case.texts:
        if reading := reading_of(text):
            names.update(_traits_in(reading, reading.value * 10**case.places))
        else:
            names.add("no-digits" if text in NO_DIGITS else "malformed")
    return frozenset(names)


def _traits_in(reading: Reading, amount: Fraction) -> list[str]:
    found = {
        "negative": amount < 0,
        "inexact": amount.denominator != 1,
        "beyond-limit": abs(amount) > _INT64 and not reading.is_far,
        "far-exponent": reading.is_far,
        "decimals": "." in reading.digits,
        "exponent": reading.exponent is not None,
        "unit": bool(reading.unit),
    }
    return [name for name, present in found.items() if present]


def shrinks(case: Quantity, leaps: bool) -> Iterator[Quantity]:
    texts = case.texts
    if len(texts) > 2:
        yield from (evolve(case, texts=[text]) for text in texts)
    for index in range(len(texts)):
        yield evolve(case, texts=texts[:index] + texts[index + 1 :])
    if case.places:
        yield evolve(case, places=0)
    for index, text in enumerate(texts):
        for simpler in dict.fromkeys(_simpler_texts(text, leaps)):
            if (len(simpler), simpler) < (len(text), text):
                yield evolve(case, texts=[*texts[:index], simpler, *texts[index + 1 :]])


def _simpler_texts(text: str, leaps: bool) -> Iterator[str]:
    reading = reading_of(text)
    if reading is None:
        return
    sign, digits = reading.sign, reading.digits
    suffix = text[len(sign) + len(digits) :]
    yield digits + suffix
    if leaps:
        for number in ("1", "10", "1000", "0.5"):
            yield from (sign + number + ending for ending in ("", suffix, "E"))
    yield sign + digits
    if reading.exponent is not None:
        yield from (f"{sign}{digits}e{reading.exponent + step}" for step in (0, -1, 1))
    for shorter in (digits[: len(digits) // 2], digits[:-1], digits[1:], digits.partition(".")[0]):
        if reading_of(shorter):
            yield sign + shorter + suffix
    yield sign + "1" + digits[1:] + suffix
    for kept in range(1, len(digits)):
        yield sign + digits[:kept] + "".join("." if digit == "." else "0" for digit in digits[kept:]) + suffix


def extreme(case: Quantity) -> bool:
    """A text that is no quantity is a slip that anyone may make."""
    return not all(is_ordinary(it.value) for it in map(reading_of, case.texts) if it)
