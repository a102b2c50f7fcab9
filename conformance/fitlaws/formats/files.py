"""Reads files as people really save them, and writes files whole or not at all. `-` is a standard stream."""

from __future__ import annotations

import gc
import json
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from fitlaws.errors import InputError, Invalid
from fitlaws.formats.strict_json import parse_values

MAX_BYTES = 256 << 20
STREAM = Path("-")

_NOT_TEXT = {
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"PK\x03\x04": "is a zip archive or an office document; save it as plain text",
    b"{\\rtf": "is rich text; save it as plain text",
}


def name_of(path: Path) -> str:
    return "standard input" if path == STREAM else str(path)


@contextmanager
def naming(source: Path | str) -> Iterator[None]:
    """Turns a complaint about data into one about this file."""
    try:
        yield
    except Invalid as error:
        raise InputError(f"{name_of(source) if isinstance(source, Path) else source}: {error}") from None


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pauses the cycle collector. Data has no cycles, and searching a large file's for them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_all(file: BinaryIO) -> bytes:
    data = bytearray()
    while len(data) <= MAX_BYTES and (chunk := file.read(1 << 20)):
        data += chunk
    return bytes(data)


def _read_bytes(path: Path) -> bytes:
    too_large = Invalid("", f"is larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        if path == STREAM:
            data = _read_all(sys.stdin.buffer) if sys.stdin else b""
        elif path.stat().st_size > MAX_BYTES:
            raise too_large
        else:
            with path.open("rb") as file:
                data = _read_all(file)
    except OSError as error:
        raise Invalid("", f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise too_large
    return data


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    with naming(path):
        data = _read_bytes(path)
        for start, cause in _NOT_TEXT.items():
            if data.startswith(start):
                raise Invalid("", cause)
        encoding = json.detect_encoding(data)
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(error.encoding, errors="replace").count("\n") + 1
            raise Invalid(f"line {line}", f"is not valid {error.encoding}; save the file as UTF-8") from None


def read_documents(path: Path) -> list[Any]:
    """The values in a file that holds one, an array of them, or several in a row as in JSON lines."""
    with naming(path):
        values = list(parse_values(read_text(path), pasted=True))
        if not values:
            raise Invalid("", "is empty")
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, data: bytes) -> None:
    """Replaces a file in one step, so that a reader, or a crash, never meets half of it."""
    if path == STREAM:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
        return
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, or a folder.
            path.write_bytes(data)
            return
        real = path.resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        draft = real.with_name(f".{real.name}.{secrets.token_hex(4)}.tmp")
        try:
            draft.write_bytes(data)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
