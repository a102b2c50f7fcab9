"""The SQLite file that holds each target's state and corpus. Any number of runs may share it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

import msgspec

from fitlaws.core.wire import encode, read_number
from fitlaws.errors import InputError
from fitlaws.fuzz.corpus import LIMIT, CorpusEntry
from fitlaws.fuzz.messages import Message, NewBehaviour
from fitlaws.fuzz.state import State

FORMAT = 1
FILE = "fuzz.sqlite"

_TABLES = (
    "CREATE TABLE states (target BLOB PRIMARY KEY, state BLOB NOT NULL, checksum INTEGER NOT NULL)",
    """CREATE TABLE corpus (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        target BLOB NOT NULL, op TEXT NOT NULL, mark INTEGER NOT NULL, specimen BLOB NOT NULL,
        UNIQUE (target, op, mark))""",
    f"PRAGMA user_version = {FORMAT}",
)
_TRIM = """DELETE FROM corpus WHERE number IN (
    SELECT number FROM corpus WHERE target = ? AND op = ? ORDER BY number DESC LIMIT -1 OFFSET ?)"""

_decode_state = msgspec.json.Decoder(State, float_hook=read_number).decode


class Store:
    """Every method raises `InputError`, with the cause and what to do, if the file fails it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        with self._explained():
            folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            try:
                self._prepare()
            except BaseException:
                self._db.close()
                raise

    def _prepare(self) -> None:
        if not self._value("PRAGMA user_version"):
            with self._transaction():
                if not self._value("SELECT count(*) FROM sqlite_master"):
                    for statement in _TABLES:
                        self._db.execute(statement)
        if (found := self._value("PRAGMA user_version")) != FORMAT:
            advice = "use the release that wrote it, or move it away"
            raise InputError(f"{self.path}: has format {found}, and this release reads {FORMAT}; {advice}")
        if (verdict := self._value("PRAGMA quick_check(1)")) != "ok":
            raise ValueError(str(verdict).splitlines()[-1])

    def close(self) -> None:
        self._db.close()

    def targets(self) -> list[str]:
        with self._explained():
            return [row[0].decode() for row in self._db.execute("SELECT target FROM states ORDER BY rowid")]

    def state(self, target: str) -> State:
        with self._explained():
            query = "SELECT state, checksum FROM states WHERE target = ?"
            for data, checksum in self._db.execute(query, [target.encode()]).fetchall():
                if not isinstance(data, bytes) or crc32(data) != checksum:
                    raise ValueError(f"the checksum of {target} is wrong")
                return _decode_state(data)
            return State()

    def update(self, target: str, messages: Iterable[Message]) -> State:
        """Apply messages, all or none, to the state as it now is on disk."""
        name, grown = target.encode(), set()
        with self._explained(), self._transaction():
            state = self.state(target)
            for message in messages:
                state.apply(message)
                if isinstance(message, NewBehaviour):
                    entry = message.entry
                    grown.add(entry.op)
                    row = (name, entry.op, entry.marks[0], entry.pack())
                    self._db.execute("INSERT OR IGNORE INTO corpus VALUES (NULL, ?, ?, ?, ?)", row)
            for op in grown:
                self._db.execute(_TRIM, (name, op, LIMIT))
            data = encode(state)
            self._db.execute("INSERT OR REPLACE INTO states VALUES (?, ?, ?)", (name, data, crc32(data)))
        return state

    def entries(self, target: str, after: int = 0) -> dict[int, CorpusEntry]:
        """By their numbers, which only grow."""
        query = "SELECT number, specimen FROM corpus WHERE number > ? AND +target = ? ORDER BY number"
        with self._explained():
            rows = self._db.execute(query, (after, target.encode())).fetchall()
            return {number: CorpusEntry.unpack(data) for number, data in rows}

    def _value(self, query: str) -> object:
        return self._db.execute(query).fetchall()[0][0]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from None
        except (sqlite3.Error, ValueError, msgspec.MsgspecError) as error:
            raise InputError(f"{self.path}: {self._cause(error)}") from None

    def _cause(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            return "the disk is full. What was stored until now is intact; make room and run again to resume."
        if code == sqlite3.SQLITE_IOERR:
            return f"cannot be read or written ({error}); is the disk full, or a quota reached?"
        if code == sqlite3.SQLITE_BUSY:
            return "another program has kept it locked for a minute"
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            return f"cannot be opened for writing ({error})"
        cases = self.path.parent / "cases"
        return f"is damaged ({error}). Move it away: the next run recovers the findings from {cases}."
