"""Reads files as people really save them, and writes files whole or not at all."""

from __future__ import annotations

import codecs
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from fitlaws.errors import InputError, Invalid
from fitlaws.shape import inside
from fitlaws.wire import read_number

MAX_BYTES = 256 << 20
MAX_DEPTH = 100

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_GAP = re.compile(r"[\s\ufeff]*")


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turns a complaint about data into one about this file."""
    try:
        yield
    except Invalid as error:
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        with path.open("rb") as file:
            data = b"" if os.fstat(file.fileno()).st_size > MAX_BYTES else file.read(MAX_BYTES + 1)
            if max(len(data), os.fstat(file.fileno()).st_size) > MAX_BYTES:
                raise InputError(f"{path}: is larger than the limit of {MAX_BYTES >> 20} MB")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    unmarked = "utf-16-be" if data[:1] == b"\0" else "utf-16-le" if data[1:2] == b"\0" else "utf-8-sig"
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), unmarked)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not valid {error.encoding}; save it as UTF-8") from None


class _Repeated(dict[str, Any]):
    """An object in which `key` stands twice."""

    key: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) == len(pairs):
        return data
    seen: set[str] = set()
    repeated = _Repeated(data)
    for key, _ in pairs:
        if key in seen:
            repeated.key = key
        seen.add(key)
    return repeated


def _constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number that JSON allows")


def _integer(text: str) -> Any:
    return int(text) if len(text) < 30 else read_number(text)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=read_number, parse_int=_integer, parse_constant=_constant
)


def _inspect(value: Any, place: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Invalid("", f"is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, _Repeated):
        raise Invalid(place, f"the key {value.key!r} is there twice")
    if isinstance(value, dict):
        for key, item in value.items():
            _inspect(key, place, depth)
            _inspect(item, inside(place, key), depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            _inspect(item, f"{place}[{index}]", depth + 1)
    elif isinstance(value, str) and not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise Invalid(place, "holds half of a surrogate pair, which is not text")


def read_documents(path: Path) -> list[Any]:
    """The values in a file that holds one, an array of them, or several in a row as in JSON lines."""
    text = read_text(path)
    values: list[Any] = []
    position = 0
    with naming(path):
        while (gap := _GAP.match(text, position)) and gap.end() < len(text):
            try:
                value, position = _DECODER.raw_decode(text, gap.end())
            except json.JSONDecodeError as error:
                raise Invalid(
                    f"line {error.lineno}, column {error.colno}", f"not JSON: {error.msg}"
                ) from None
            except RecursionError:
                raise Invalid("", f"is nested more than {MAX_DEPTH} levels deep") from None
            except ValueError as error:
                raise Invalid("", str(error)) from None
            _inspect(value, "", 0)
            values.extend(value if isinstance(value, list) else [value])
        if not position:
            raise Invalid("", "is empty")
    return values


def write_text(path: Path, text: str) -> None:
    """Replaces a file in one step, so that a reader, or a crash, never meets half of it."""
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, or a folder.
            path.write_text(text, encoding="utf-8")
            return
        real = path.resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        draft = real.with_name(f".{real.name}.{secrets.token_hex(4)}.tmp")
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
