"""What an adapter says of its system's code, for coverage."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, NamedTuple, TypeAlias, TypeVar

import msgspec

from fitlaws.core.operation import Case
from fitlaws.errors import Invalid

T = TypeVar("T")
Positive: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Lines: TypeAlias = dict[str, dict[int, int]]
"""For each file, how often each of its lines ran. Those that did not are left out."""


class LineListener(NamedTuple):
    note: Callable[[Case, Lines], None]
    wants: Callable[[Case], bool]
    """Asked as a request is sent. Measuring may make it several times slower."""


class Function(msgspec.Struct, frozen=True):
    name: str
    lines: Annotated[list[Positive], msgspec.Meta(min_length=1)]
    """Those that can run."""


Functions: TypeAlias = dict[str, list[Function]]


def read_lines(value: object) -> Lines:
    return _read(value, dict[str, dict[Positive, Positive]], "coverage")


def read_functions(value: object) -> Functions:
    return _read(value, dict[str, list[Function]], "functions")


def _read(value: object, kind: type[T], what: str) -> T:
    try:
        return msgspec.convert({} if value is None else value, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise Invalid("", f"the adapter gave {what} of the wrong shape: {error}") from None
