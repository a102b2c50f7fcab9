"""A worker's adapter, which is started again when it breaks, and knows which cases may have broken it."""

from __future__ import annotations

import faulthandler
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from fitlaws.adapters.base import Adapter, Ticket
from fitlaws.adapters.lines import Functions, LineListener
from fitlaws.adapters.python import PythonAdapter
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import trusted_case
from fitlaws.core.wire import Data, encode, read_number
from fitlaws.errors import AdapterError
from fitlaws.fuzz.fresh import Draw, Drawn

_SUSPECTS = 40
"""A program that answers in parallel, or buffers, may die of a request this far behind the one awaited."""


class Asked(msgspec.Struct):
    given: list[Data] = []
    draw: Draw | None = None
    """It stands for most cases, as writing them all out would slow the search of a quick system."""
    retry: bool = False

    def __bool__(self) -> bool:
        return bool(self.given or self.draw)

    def cases(self, dialects: Mapping[str, Dialect]) -> list[Case]:
        given, draw = [*map(trusted_case, self.given)], self.draw
        return given + draw.cases(dialects[draw.op]) if draw and draw.op in dialects else given


class CrashLog:
    """A file of what an adapter inside the worker is being asked, in case it takes the worker down."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: int | None = None

    def write(self, cases: Sequence[Case], retry: bool) -> None:
        given, draw = (cases.given, cases.draw) if isinstance(cases, Drawn) else (cases, None)
        with suppress(OSError):  # The search is worth more than its crash log.
            if self._file is None:
                self._file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            os.pwrite(self._file, encode(Asked([it.data for it in given], draw, retry)) + b"\n", 0)

    def read(self) -> Asked:
        """What the previous worker asked last."""
        decoder = msgspec.json.Decoder(Asked, float_hook=read_number)
        try:
            return decoder.decode(self._path.read_bytes().partition(b"\n")[0])
        except (OSError, ValueError):
            return Asked()

    def remove(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._path.unlink(missing_ok=True)


class RestartableAdapter(Adapter):
    def __init__(
        self, start: Callable[[], Adapter], timeout: float, crash_log: CrashLog | None = None
    ) -> None:
        self._start, self._timeout = start, timeout
        self._adapter = start()
        self.hello, self.pipelined, self.typed = (
            self._adapter.hello,
            self._adapter.pipelined,
            self._adapter.typed,
        )
        self.costly, self._crash_log = self._adapter.costly, crash_log
        self._open: list[Ticket] = []
        self._armed = 0.0
        self.retrying = False
        self.modules = self._adapter.modules
        self._on_lines: LineListener | None = None

    def measure(self, listener: LineListener) -> bool:
        self._on_lines = listener
        return self._adapter.measure(listener)

    def functions(self) -> Functions:
        self._disarm()
        return self._adapter.functions()

    def submit(self, cases: Sequence[Case]) -> Ticket:
        ticket = self._adapter.submit(cases)
        if self.pipelined:
            self._open = [it for it in self._open if it.answers is None] + [ticket]
        return ticket

    def ask(self, cases: Sequence[Case]) -> list[object]:
        try:
            return self.collect(self.submit(cases))
        finally:
            self._disarm()  # Triage may think for long between two questions.

    def collect(self, ticket: Ticket) -> list[object]:
        if self._crash_log is None or not isinstance(self._adapter, PythonAdapter):
            return self._adapter.collect(ticket)
        self._crash_log.write(ticket.cases, self.retrying)
        self._arm()
        try:
            return self._adapter.collect(ticket)
        except KeyboardInterrupt:  # The adapter raised it, and it ends this worker: keep the crash log.
            self.retrying = False
            raise
        finally:
            if self.retrying:  # The case did no harm, so the next worker must not blame it.
                self._crash_log.write([], retry=False)

    def _arm(self) -> None:
        """The adapter's own watchdog cannot interrupt compiled code. This one ends the process.

        Setting it starts a thread, so it is left running from one batch to the next.
        """
        if time.monotonic() > self._armed + 1:
            self._armed = time.monotonic()
            faulthandler.dump_traceback_later(3 * self._timeout + 3, exit=True)

    def _disarm(self) -> None:
        if self._armed:
            self._armed = 0.0
            faulthandler.cancel_dump_traceback_later()

    def suspects(self, error: AdapterError) -> list[Case]:
        """The requests that may have caused an error, the likeliest first."""
        if error.case is None:
            return []
        unanswered = [case for it in self._open if it.answers is None for case in it.cases]
        place = next((index for index, case in enumerate(unanswered) if case.data == error.case), None)
        return [trusted_case(error.case)] if place is None else unanswered[place : place + _SUSPECTS]

    def restart(self) -> None:
        """Every open ticket is void afterwards."""
        self.close()
        self._open.clear()
        self._adapter = self._start()
        if self._on_lines:
            self._adapter.measure(self._on_lines)

    def stderr_tail(self) -> str:
        return self._adapter.stderr_tail()

    def close(self) -> None:
        self._disarm()
        self._adapter.close()
