"""Reads one line of an adapter's standard output."""

from __future__ import annotations

import codecs
from typing import Any

import msgspec

from fitlaws import shape
from fitlaws.errors import Invalid
from fitlaws.operation import Failure
from fitlaws.wire import decode


def read_reply(line: bytes, request_id: int) -> Any:
    """The result, or a `Failure`. Raises `Invalid` with a whole message if the line is neither."""
    try:
        reply = decode(line.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise _wrong(
            f"wrote a line that is not JSON ({error}); logs belong on standard error", line
        ) from None
    if type(reply) is not dict or "id" not in reply:
        raise _wrong("wrote a line that is not an answer; logs belong on standard error", line)
    if reply["id"] != request_id or reply["id"] is True:
        raise _wrong(f"was due to answer request {request_id}; answer each request once, in order", line)
    error_ = reply.get("error")
    if error_ is None:
        if "result" not in reply:
            raise _wrong("answered with neither a result nor an error", line)
        return reply["result"]
    if reply.get("result") is not None:
        raise _wrong("answered with both a result and an error", line)
    try:
        kind = shape.one_of(shape.mapping(error_, "error").get("type"), "error.type", _ERROR_TYPES)
        message = shape.text(error_.get("message") or "", "error.message")
    except Invalid as error:
        raise _wrong(f"answered with an error of the wrong shape ({error})", line) from None
    if kind == "adapter":
        raise Invalid("", f"the adapter could not do its job: {message}")
    return Failure(kind, message)


_ERROR_TYPES = ("refused", "crash", "adapter")


def _wrong(cause: str, line: bytes) -> Invalid:
    shown = line[:200].decode(errors="replace").rstrip("\r") + ("…" if len(line) > 200 else "")
    return Invalid("", f"the adapter {cause}. It wrote:\n  | {shown}")
