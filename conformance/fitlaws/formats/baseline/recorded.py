"""The compressed file beside a baseline. It holds what nobody needs to review."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from fitlaws.core.wire import encode, read_number
from fitlaws.errors import InputError
from fitlaws.formats.baseline.entry import Entry, Recording, Scope, StoredForm
from fitlaws.formats.files import MAX_BYTES

FORMAT = 1


class Known(msgspec.Struct, frozen=True):
    """What is recorded of one entry."""

    forms: tuple[StoredForm, ...] = ()
    scope: Scope | None = None


class Recorded(msgspec.Struct):
    format: int
    entries: dict[str, Known] = {}
    recordings: list[Recording] = []


class _Version(msgspec.Struct):
    format: int


class Unreadable(InputError):
    """The recorded cases are missing or damaged. An update can record them again."""


def name_for(baseline: Path) -> str:
    return f"{baseline.stem}.cases.gz"


def read_recorded(path: Path) -> Recorded:
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_BYTES)
        if (found := msgspec.json.decode(data, type=_Version).format) != FORMAT:
            raise InputError(f"{path}: has format {found}, and this release reads {FORMAT}; upgrade fitlaws")
        return msgspec.json.Decoder(Recorded, float_hook=read_number).decode(data)
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise Unreadable(
            f"{path}: cannot be read: {cause}. It holds the cases that passed when the baseline was written, "
            "and is committed with it. Restore it, or record them again with --update-baseline."
        ) from None


def pack_recorded(entries: Sequence[Entry], recordings: Sequence[Recording]) -> bytes:
    """JSON, not yet compressed."""
    known = {entry.key: Known(entry.forms, entry.scope) for entry in entries if entry.forms}
    return encode(Recorded(FORMAT, known, sorted(recordings, key=lambda it: (it.target, it.op))))
