"""Checks on the shape of plain data. Each returns its value, or raises `Invalid` with the place and cause."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any

from fitlaws.core.wire import Data, Number, show
from fitlaws.errors import Invalid


def inside(place: str, key: str) -> str:
    return f"{place}.{key}" if place else key


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for a word that is not among those known."""
    names = sorted(known)
    close = [name for name in names if name.casefold() == word.casefold()]
    close = close or difflib.get_close_matches(word, names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"known are: {', '.join(names)}"


def wrong(place: str, expected: str, value: object) -> Invalid:
    try:
        found = show(value, 60)
    except (TypeError, ValueError):
        found = repr(value)[:60]
    return Invalid(place, f"expected {expected}, found {found}")


def mapping(value: object, place: str) -> Data:
    if not isinstance(value, dict):
        raise wrong(place, "an object", value)
    return value


def record(value: object, place: str, required: Collection[str] = (), optional: Collection[str] = ()) -> Data:
    """An object with these fields and no others."""
    data = mapping(value, place)
    for key in data:
        if key not in required and key not in optional:
            raise Invalid(place, f"unknown field {key!r}; {suggestion(key, [*required, *optional])}")
    for key in required:
        if key not in data:
            raise Invalid(place, f"the field {key!r} is missing")
    return data


def array(value: object, place: str) -> list[Any]:
    if not isinstance(value, list):
        raise wrong(place, "a list", value)
    return value


def items(data: Data, key: str, place: str) -> list[tuple[object, str]]:
    """The items of a list that may be missing or null, each with its place."""
    place = inside(place, key)
    listed = [] if data.get(key) is None else array(data[key], place)
    return [(item, f"{place}[{index}]") for index, item in enumerate(listed)]


def text(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise wrong(place, "text", value)
    return value


def texts(value: object, place: str) -> list[str]:
    for index, item in enumerate(items := array(value, place)):
        if type(item) is not str:
            text(item, f"{place}[{index}]")
    return list(items)


def distinct(values: Iterable[str], place: str) -> None:
    seen: set[str] = set()
    for value in values:
        if value in seen:
            raise Invalid(place, f"{value!r} is there twice")
        seen.add(value)


def flag(value: object, place: str) -> bool:
    if not isinstance(value, bool):
        raise wrong(place, "true or false", value)
    return value


def number(value: object, place: str) -> Number:
    """An exact number, not negative."""
    if isinstance(value, bool) or not isinstance(value, (int, Fraction)) or value.numerator < 0:
        raise wrong(place, "a number of 0 or more", value)
    return value


def whole(value: object, place: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise wrong(place, f"a whole number of {least} or more", value)
    return value


def one_of(value: object, place: str, options: Collection[str]) -> str:
    if (word := text(value, place)) not in options:
        raise Invalid(place, f"unknown value {word!r}; {suggestion(word, options)}")
    return word
