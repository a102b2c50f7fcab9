"""The cases that reached new behaviour, as tapes."""

from __future__ import annotations

import struct
from collections import defaultdict, deque
from collections.abc import Sequence

import msgspec

from fitlaws.coverage.guide import CODE
from fitlaws.fuzz.sources import Swarm, Tape, mutate

LIMIT = 1000
"""Entries kept for each operation. The oldest go first: they reached what is easiest to reach again."""
MAX_GROWTH = 6
MAX_CASE_BYTES = 6000
_MAX_CHOICES = 2000
_MAX_MARKS = 200_000


class CorpusEntry(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    op: str
    growth: int
    tape: bytes
    marks: tuple[int, ...]
    """The behaviours that it was the first to reach."""
    constant: int = 0
    case: bytes = b""
    """Its text, if it reached new code. One that was made by editing another has no tape."""

    @classmethod
    def of(cls, op: str, tape: Tape | None, marks: set[int], text: bytes = b"") -> CorpusEntry:
        case = text if max(marks) >= CODE and len(text) <= MAX_CASE_BYTES else b""
        if tape is None:
            return cls(op, 1, b"", tuple(sorted(marks)), 0, case)
        numbers = tape.played[:_MAX_CHOICES]
        packed = struct.pack(f"<{len(numbers)}f", *numbers)
        return cls(op, tape.growth, packed, tuple(sorted(marks)), tape.constant, case)

    @classmethod
    def unpack(cls, data: bytes) -> CorpusEntry:
        """Raises `ValueError` if the data is not an entry."""
        try:
            entry = msgspec.msgpack.decode(data, type=cls)
        except msgspec.DecodeError as error:
            raise ValueError(f"not a recorded case: {error}") from None
        sound = (
            entry.marks
            and entry.constant >= 0
            and 1 <= entry.growth <= MAX_GROWTH
            and len(entry.tape) % 4 == 0
        )
        if not sound or not all(0 <= number < 1 for number in entry.numbers()):
            raise ValueError("not a recorded case")
        return entry

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    def numbers(self) -> Sequence[float]:
        return struct.unpack(f"<{len(self.tape) // 4}f", self.tape)


class Corpus:
    def __init__(self) -> None:
        self.seen: set[int] = set()
        self._kept: dict[tuple[str, bool], deque[CorpusEntry]] = defaultdict(lambda: deque(maxlen=LIMIT))
        """By operation, and by whether they reached new code."""

    def add(self, entry: CorpusEntry) -> bool:
        """Keep an entry if any of its marks is new."""
        if self.seen.issuperset(entry.marks) or len(self.seen) >= _MAX_MARKS:
            return False
        self.seen.update(entry.marks)
        if entry.tape or not entry.case:
            self._kept[entry.op, max(entry.marks) >= CODE].append(entry)
        return True

    def offspring(self, op: str, swarm: Swarm) -> Tape | None:
        """A kept tape, changed a little. Later entries, which were harder to reach, get more turns."""
        kept, for_code, rng = self._kept[op, False], self._kept[op, True], swarm.rng
        if for_code and (not kept or swarm.chance(0.8)):
            kept = for_code
        if not kept:
            return None
        parent = kept[int(len(kept) * max(rng.random(), rng.random()))]
        return Tape(
            swarm, parent.growth, mutate(parent.numbers(), rng.choice(kept).numbers(), rng), parent.constant
        )
