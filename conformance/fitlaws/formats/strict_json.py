"""Parses JSON that people wrote or pasted. What is ambiguous or past a limit is refused, with its place."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from fitlaws.core.wire import read_number
from fitlaws.errors import Invalid

MAX_DEPTH = 100

_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"[\s\ufeff]*")
# Whole lines that come along when output is copied: a Markdown fence, or a prompt with its command.
_CHATTER = re.compile(
    r"""(```|~~~)[`~]*\w*[ \t]*(?=[\r\n]|\Z)
      | ([^\r\n"{]{0,200}[$#>%][ ]?)?(sudo[ ])?(docker|cat)[ ][^\r\n]*""",
    re.VERBOSE,
)
# What a syntax error usually is, by the text at the place where it was noticed.
_HABITS = (
    (re.compile(r"\s*\Z"), "it ends too early; was it cut short?"),
    (re.compile(r"//|/\*|#"), "JSON has no comments"),
    (re.compile(r"['‘’“”„]"), 'JSON needs straight double quotes (")'),
    (re.compile(r"\.\.\.|…"), "something was left out here"),
    (re.compile(r"True|False|None"), "JSON spells these true, false and null"),
    (re.compile(r"[^\S \t\r\n]|\u200b"), "this is not a plain space; was it copied from a web page?"),
    (re.compile(r"\x1b"), "this is a terminal's colour code; save the output without colours"),
)


@frozen
class _Flaw:
    """Stands in for a value that cannot be accepted, until its place is known."""

    cause: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | _Flaw:
    data = dict(pairs)
    if len(data) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                return _Flaw(f"the key {key!r} is there twice")
            seen.add(key)
    return data


def _number(text: str) -> Any:
    try:
        return read_number(text)
    except ValueError as error:
        return _Flaw(str(error))


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_float=_number,
    parse_int=lambda text: int(text) if len(text) < 30 else _number(text),
    parse_constant=lambda name: _Flaw(f"{name} is not a number that JSON allows"),
)


def _first_flaw(value: Any, depth: int) -> tuple[str, str] | None:
    """A place and a cause. The place is built on the way out, so that sound data costs no strings."""
    if type(value) is str:
        broken = not value.isascii() and _SURROGATE.search(value)
        return ("", "holds half of a surrogate pair, which is not text") if broken else None
    if type(value) is _Flaw:
        return "", value.cause
    if type(value) in (dict, list) and depth >= MAX_DEPTH:
        raise RecursionError
    if type(value) is dict:
        for key, item in value.items():
            if flaw := _first_flaw(key, depth):
                return flaw
            if flaw := _first_flaw(item, depth + 1):
                return f".{key}{flaw[0]}", flaw[1]
    elif type(value) is list:
        for index, item in enumerate(value):
            if flaw := _first_flaw(item, depth + 1):
                return f"[{index}]{flaw[0]}", flaw[1]
    return None


def _line(text: str, position: int) -> int:
    return max(text.count("\n", 0, position), text.count("\r", 0, position)) + 1


def _syntax_error(text: str, error: json.JSONDecodeError) -> Invalid:
    at = error.pos
    column = at - max(text.rfind("\n", 0, at), text.rfind("\r", 0, at))
    cause = next((cause for habit, cause in _HABITS if habit.match(text, at)), None)
    after_comma = text[max(0, at - 200) : at].rstrip().endswith(",")
    if "trailing comma" in error.msg or (after_comma and text.startswith(("]", "}"), at)):
        cause = "no comma may follow the last item"
    cause = cause or error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    return Invalid(f"line {_line(text, at)}, column {column}", f"not JSON: {cause}")


def _skip(text: str, position: int, pasted: bool) -> int:
    while space := _SPACE.match(text, position):
        position = space.end()
        chatter = pasted and _CHATTER.match(text, position)
        if not chatter:
            break
        position = chatter.end()
    return position


def parse_values(text: str, pasted: bool = False) -> Iterator[Any]:
    """Each of the values that stand one after another. `pasted` lets prompts and fences lie between them."""
    start = first = _skip(text, 0, pasted)
    while start < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
            flaw = _first_flaw(value, 0)
        except json.JSONDecodeError as error:
            raise _syntax_error(text, error) from None
        except RecursionError:
            flaw, end = ("", _TOO_DEEP), len(text)
        following = _skip(text, end, pasted)
        if flaw:
            alone = start == first and following == len(text)
            where = ["" if alone else f"the value from line {_line(text, start)}", flaw[0].removeprefix(".")]
            raise Invalid(", ".join(filter(None, where)), flaw[1])
        yield value
        start = following
