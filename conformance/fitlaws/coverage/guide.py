"""What a long search learns from the code: which cases reach more of it, and which amounts it names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from fitlaws.adapters.lines import Lines
from fitlaws.coverage.source import SourceFile, Sources, constants_in

CODE = 1 << 32
"""Set in the marks that stand for code, and in no other."""
FIRST_RUN = 2 * CODE
"""Set in those that say that a line ran at all."""

_REMEMBERED = 64
"""Higher counts are too many to keep."""


class Guide:
    def __init__(self, sources: Sources, files: Iterable[str]) -> None:
        self._sources = sources
        self._met = defaultdict[tuple[str, str], set[tuple[int, int]]](set)
        self._read: set[Path] = set()
        self.constants: list[list[int]] = [[], [], []]
        """Those in the lines that have run, in their files, and in other files of the same folders."""
        self._lines_read: set[tuple[str, int]] = set()
        self._files = list(map(Path, files))

    def marks(self, op: str, ran: Lines) -> set[int]:
        """Each line with about how often it ran, less most of those that an earlier call has given."""
        marks = set()
        for file, counts in ran.items():
            if (op, file) not in self._met:
                self._read_constants(self._sources[file])
            if not (met := self._met[op, file]).issuperset(counts.items()):
                start = crc32(f"{op} {file}".encode(errors="replace"))
                for line, count in counts.items() - met:
                    marks.add(CODE | crc32(b"%d %d" % (line, _bucket(count)), start))
                    marks.add(FIRST_RUN | CODE | crc32(b"%d" % line, start))
                    self._read_line(file, line)
                    met.update([(line, count)] * (count < _REMEMBERED))
        return marks

    def _read_line(self, file: str, line: int) -> None:
        if (file, line) not in self._lines_read:
            self._lines_read.add((file, line))
            ran = self.constants[0]
            ran += sorted(constants_in(self._sources[file].code.get(line, "")).difference(ran))

    def _read_constants(self, file: SourceFile) -> None:
        _, own, beside = self.constants
        own += sorted(file.constants.difference(own))
        for path in self._files:
            if path.parent == file.path.parent and path not in self._read:
                self._read.add(path)
                beside += sorted(SourceFile(path).constants.difference(beside))


def _bucket(count: int) -> int:
    """1, 2, 3, 4 to 5, 6 to 7, 8 to 11, 12 to 15, and so on."""
    shift = max(0, count.bit_length() - 2)
    return count >> shift << shift
