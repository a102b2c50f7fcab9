"""Reads an adapter's standard output: bytes into lines, and a line into an answer."""

from __future__ import annotations

import codecs
import json
import re
from typing import Any

import msgspec

from fitlaws.adapters.lines import read_lines
from fitlaws.core import shape
from fitlaws.core.law import Failure
from fitlaws.core.wire import decode
from fitlaws.errors import Invalid
from fitlaws.formats.strict_json import MAX_DEPTH, parse_values

MAX_LINE = 64 << 20

_ERROR_TYPES = ("refused", "crash", "adapter")
# Most answers are a flag or a few ids, in which nothing can be wrong that the slow way would find.
_PLAIN_REPLY = re.compile(
    rb'\{"id": ?([1-9]\d{0,17}), ?"result": ?(true|false|\[(?:"[\w-]*"(?:, ?"[\w-]*")*+)?\])\}\r?'
)
# A surrogate pair, half of one, or any other escape.
_ESCAPE = re.compile(rb"(?i)\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)|\\.")
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_encode_roughly = msgspec.json.Encoder(enc_hook=lambda fraction: 0).encode


class GaveUp(Invalid):
    """The answer is an error of the type `adapter`."""

    def __init__(self, reason: str) -> None:
        super().__init__("", f"the adapter could not do its job: {reason}")
        self.reason = reason


class Lines:
    """Cuts output into lines of UTF-8. Its first bytes tell whether it is UTF-16, as PowerShell writes."""

    def __init__(self) -> None:
        self.partial = bytearray()
        self._encoding: str | None = None
        self._decoder: codecs.IncrementalDecoder | None = None

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that this chunk completes, but for blank ones. An empty chunk ends the output."""
        ended = not chunk
        if self._encoding is None:
            self.partial += chunk
            if len(self.partial) < 4 and not ended:
                return []
            chunk, self.partial = bytes(self.partial), bytearray()
            self._encoding = json.detect_encoding(chunk)
            if not self._encoding.startswith("utf-8"):
                self._decoder = codecs.getincrementaldecoder(self._encoding)()
        if self._decoder:
            try:
                chunk = self._decoder.decode(chunk, ended).encode()
            except UnicodeError:
                raise _wrong(
                    f"began in {self._encoding} and did not keep to it; write UTF-8", chunk
                ) from None
        *lines, rest = chunk.split(b"\n")
        if ended:
            lines, rest = [*lines, rest], b""
        if len(self.partial) + len(lines[0] if lines else rest) > MAX_LINE:
            raise Invalid("", f"the adapter wrote more than {MAX_LINE >> 20} MB without ending a line")
        if lines and self.partial:
            lines[0], self.partial = bytes(self.partial) + lines[0], bytearray()
        self.partial += rest
        return [line for line in lines if line.removeprefix(codecs.BOM_UTF8).strip()]


def _may_repeat_a_key(line: bytes, reply: Any) -> bool:
    """The fast decoder keeps the last of two equal keys. Written out again, the reply then lacks a colon."""
    return _encode_roughly(reply).count(b":") != line.count(b":") or b"\\u003" in line


def _may_be_too_deep(line: bytes) -> bool:
    """Takes the innermost brackets away, level by level."""
    if len(line) <= 2 * MAX_DEPTH:
        return False
    brackets = line.translate(_AS_SQUARE, _NOT_BRACKETS)
    for _ in range(MAX_DEPTH):
        outer = brackets.replace(b"[]", b"")
        if outer == brackets:
            break
        brackets = outer
    return bool(brackets)


def _spell_out(escape: re.Match[bytes]) -> bytes:
    """Half of a surrogate pair becomes its own escape, as in the answer of a Python object."""
    return b"\\" + escape[1].lower() if escape[1] else escape[0]


def _parse(line: bytes) -> Any:
    """The strict parser is several times slower, so it sees only the lines that may be at fault."""
    try:
        reply = decode(line.removeprefix(codecs.BOM_UTF8))
        if not _may_repeat_a_key(line, reply) and not _may_be_too_deep(line):
            return reply
    except (ValueError, RecursionError):
        pass
    if line.strip() in (b"{", b"["):
        raise _wrong("spread an answer over several lines; write each on one line, without indenting", line)
    try:
        values = list(parse_values(_ESCAPE.sub(_spell_out, line).decode()))
    except UnicodeDecodeError:
        raise _wrong("wrote a line that is not UTF-8", line) from None
    except Invalid as error:
        cause = str(error).removeprefix("line 1, ")
        if not line.lstrip().startswith(b"{"):
            raise _wrong("wrote a line that is not JSON; logs belong on standard error", line) from None
        raise _wrong(f"wrote an answer that cannot be read ({cause})", line) from None
    if len(values) > 1:
        raise _wrong("wrote several values on one line; end each answer with a newline", line)
    return values[0] if values else None


def read_reply(line: bytes, request_id: int, ran: dict[str, dict[int, int]] | None = None) -> Any:
    """The result, or a `Failure`. Raises `Invalid` with a whole message if the line is neither.

    The answer's coverage is added to `ran`.
    """
    plain = _PLAIN_REPLY.fullmatch(line)
    if plain and int(plain[1]) == request_id:
        return decode(plain[2])
    reply = _parse(line)
    if type(reply) is not dict or "id" not in reply:
        raise _wrong("wrote a line that is not an answer; logs belong on standard error", line)
    if reply["id"] != request_id or reply["id"] is True:
        raise _wrong(f"was due to answer request {request_id}; answer each request once, in order", line)
    if ran is not None:
        ran |= read_lines(reply.get("coverage"))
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
        raise GaveUp(message)
    return Failure(kind, message)


def _wrong(cause: str, line: bytes) -> Invalid:
    shown = line[:200].decode(errors="replace").rstrip("\r") + ("…" if len(line) > 200 else "")
    return Invalid("", f"the adapter {cause}. It wrote:\n  | {shown}")
