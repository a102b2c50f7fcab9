"""JSON and shell commands laid out for people. Each keeps its exact meaning, whatever text it holds."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator

from fitlaws.core.wire import show
from fitlaws.reports.text import UNSAFE

_WIDTH = 100


def json_lines(value: object) -> list[str]:
    """Whatever fits stays on one line. Characters that a terminal would act on are written as escapes."""
    return [UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) for line in _lines(value, "", "", "")]


def _lines(value: object, indent: str, key: str, comma: str) -> Iterator[str]:
    whole = f"{indent}{key}{show(value)}{comma}"
    if len(whole) <= _WIDTH or not value or not isinstance(value, (dict, list)):
        yield whole
        return
    if isinstance(value, dict):
        brackets, items = "{}", [(f"{show(name)}: ", item) for name, item in value.items()]
    else:
        brackets, items = "[]", [("", item) for item in value]
    yield f"{indent}{key}{brackets[0]}"
    for number, (name, item) in enumerate(items, 1):
        yield from _lines(item, indent + "  ", name, "," if number < len(items) else "")
    yield f"{indent}{brackets[1]}{comma}"


def shell_line(words: Iterable[str]) -> str:
    """A command on one printable line. Control characters take the $'…' form of Bash, Zsh and POSIX 2024."""
    return " ".join(_dollar_quoted(word) if UNSAFE.search(word) else shlex.quote(word) for word in words)


def _dollar_quoted(word: str) -> str:
    data = word.encode(errors="surrogateescape")
    spelt = (chr(byte) if 32 <= byte < 127 and chr(byte) not in "\\'!" else f"\\{byte:03o}" for byte in data)
    return f"$'{''.join(spelt)}'"
