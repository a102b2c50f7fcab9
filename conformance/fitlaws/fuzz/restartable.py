"""A worker's adapter, which is started again when it breaks, and knows which cases may have broken it."""

from __future__ import annotations

import faulthandler
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from fitlaws.adapters.base import Adapter, Ticket
from fitlaws.adapters.lines import Functions, LineListener
from fitlaws.adapters.python import PythonAdapter
from fitlaws.core.operation import Case, as_array
from fitlaws.core.registry import trusted_case
from fitlaws.core.wire import decode, encode
from fitlaws.errors import AdapterError

_SUSPECTS = 40
"""A program that answers in parallel, or buffers, may die of a request this far behind the one awaited."""


class CrashLog:
    """A file of what an adapter inside the worker is being asked, in case it takes the worker down."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: int | None = None

    def write(self, cases: bytes, retry: bool) -> None:
        """`cases` is a JSON array."""
        with suppress(OSError):  # The search is worth more than its crash log.
            if self._file is None:
                self._file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            os.pwrite(self._file, b"[%b,%b]\n" % (cases, encode(retry)), 0)

    def read(self) -> tuple[list[Case], bool]:
        """What the previous worker asked last, and whether that was a retry."""
        try:
            cases, retry = decode(self._path.read_bytes().partition(b"\n")[0])
        except (OSError, ValueError):
            return [], False
        return list(map(trusted_case, cases)), retry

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
        self._open = [it for it in self._open if it.answers is None and self.pipelined]
        self._open.append(self._adapter.submit(cases))
        return self._open[-1]

    def ask(self, cases: Sequence[Case]) -> list[object]:
        try:
            return self.collect(self.submit(cases))
        finally:
            self._disarm()  # Triage may think for long between two questions.

    def collect(self, ticket: Ticket) -> list[object]:
        if self._crash_log is None or not isinstance(self._adapter, PythonAdapter):
            return self._adapter.collect(ticket)
        cases = ticket.cases
        encoded = as_array(cases)
        self._crash_log.write(encoded, self.retrying)
        self._arm()
        try:
            return self._adapter.ask_encoded(cases, encoded)
        except KeyboardInterrupt:  # The adapter raised it, and it ends this worker: keep the crash log.
            self.retrying = False
            raise
        finally:
            if self.retrying:  # The case did no harm, so the next worker must not blame it.
                self._crash_log.write(b"[]", retry=False)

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
        unanswered = (
            [case for it in self._open if it.answers is None for case in it.cases] if self.pipelined else []
        )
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
