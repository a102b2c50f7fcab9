"""A program as an adapter, over protocol 1.

One loop serves all three pipes without blocking on any, so a program that logs a lot, or answers only
after it has read everything, cannot stall the suite.
"""

from __future__ import annotations

import os
import selectors
import shlex
import subprocess
import sys
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

from attrs import frozen

from fitlaws.adapters.base import Adapter, Hello, Ticket, read_hello
from fitlaws.adapters.lines import Functions, LineListener, read_functions
from fitlaws.adapters.reply import Lines, read_reply
from fitlaws.adapters.tether import Tether, how_it_ended
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.errors import AdapterError, Invalid, SetupError

_TAIL_BYTES, _TAIL_LINES = 4000, 15


@frozen
class Greeting(Case):
    op = "hello"
    protocol: int = 1


@frozen
class _Listing(Case):
    op = "functions"


_ABOUT_ITSELF = (Greeting.op, _Listing.op)


class ProcessAdapter(Adapter):
    pipelined = True
    _on_lines: LineListener | None = None

    def __init__(self, argv: Sequence[str], timeout: float, env: Mapping[str, str] | None = None) -> None:
        self._timeout = timeout
        self._unsent = bytearray()
        self._output = Lines()
        self._lines: deque[bytes] = deque()
        self._log = bytearray()
        self._asked: deque[Case] = deque()
        self._tickets: deque[Ticket] = deque()
        self._next_id = 1
        self._closed = False
        self._start(argv, env or {})
        try:
            (hello,) = self.ask([Greeting()])
            if isinstance(hello, Failure):
                self._fail(f"the adapter answered hello with an error: {hello.message}")
            self.hello = self._read_hello(hello)
        except BaseException:
            self.close()
            raise

    def _read_hello(self, hello: object) -> Hello:
        return read_hello(hello)

    def _start(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        pipe, self._tether = subprocess.PIPE, Tether()
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                # Schedulers iterate over sets of names, and a replay must take the path of the first run.
                env={"PYTHONHASHSEED": "0", **os.environ, **env},
                process_group=self._tether.group,
            )
        except (OSError, ValueError) as error:
            self._tether.cut()
            cause = error.strerror if isinstance(error, OSError) else error
            raise SetupError(f"cannot start {shlex.join(argv)}: {cause}") from None
        pipes = (self._process.stdin, self._process.stdout, self._process.stderr)
        self._in, self._out, self._err = (each.fileno() for each in pipes if each)
        self._selector = selectors.DefaultSelector()
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)
            if sys.platform == "linux":
                import fcntl

                with suppress(OSError):
                    fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._selector.register(self._out, selectors.EVENT_READ)
        self._selector.register(self._err, selectors.EVENT_READ)

    def measure(self, listener: LineListener) -> bool:
        self._on_lines = listener if self.hello.coverage else None
        return self.hello.coverage

    def functions(self) -> Functions:
        (answer,) = self.ask([_Listing()])
        if isinstance(answer, Failure):
            self._fail(f"the adapter answered functions with an error: {answer.message}")
        try:
            return read_functions(answer)
        except Invalid as error:
            self._fail(str(error))

    def ask(self, cases: Sequence[Case]) -> list[object]:
        return self.collect(self.submit(cases))

    def submit(self, cases: Sequence[Case]) -> Ticket:
        if self._closed:
            raise AdapterError("the adapter has been stopped")
        for case in cases:
            wanted = self._on_lines and case.op not in _ABOUT_ITSELF and self._on_lines.wants(case)
            wish = b'"coverage":true,' if wanted else b""
            self._unsent += b'{"id":%d,%b%b\n' % (self._next_id, wish, case.text[1:])
            self._next_id += 1
        self._asked.extend(cases)
        self._tickets.append(Ticket(cases))
        self._write()
        return self._tickets[-1]

    def collect(self, ticket: Ticket) -> list[object]:
        while ticket.answers is None:  # The program answers in order, so earlier tickets are filled first.
            oldest = self._tickets.popleft()
            oldest.answers = self._receive(len(oldest.cases))
        return ticket.answers

    def _receive(self, count: int) -> list[object]:
        answers = []
        for _ in range(count):
            if not self._lines:
                self._wait_for_line()
            line = self._lines.popleft()
            ran: dict[str, dict[int, int]] | None = {} if self._on_lines else None
            try:
                answers.append(read_reply(line, self._next_id - len(self._asked), ran))
            except Invalid as error:
                self._reject(error)
            case = self._asked.popleft()
            if ran is not None and self._on_lines:
                self._on_lines.note(case, ran)
            if case.op == "enforce" and answers[-1] is None:
                answers[-1] = []  # Go and others write an empty list as null.
        return answers

    def _reject(self, error: Invalid) -> None:
        self._fail(str(error))

    def _wait_for_line(self) -> None:
        deadline = time.monotonic() + self._timeout
        while not self._lines:
            if self._unsent and self._in not in self._selector.get_map():
                self._selector.register(self._in, selectors.EVENT_WRITE)
            elif not self._unsent and self._in in self._selector.get_map():
                self._selector.unregister(self._in)
            # Looked at first: all that a dead process wrote is then in the pipe.
            dead = self._process.poll() is not None
            ready = [key.fd for key, _ in self._selector.select(0 if dead else 0.25)]
            if self._in in ready:
                self._write()
            if self._err in ready:
                self._read_log()
            if self._out in ready:
                self._read_lines()
            elif dead:
                self._fail(f"the adapter {self._how_it_ended()}")
            if not self._lines and time.monotonic() > deadline:
                hint = "end each answer with a newline" if self._output.partial else "flush after each answer"
                self._fail(f"the adapter gave no answer in {self._timeout:g} s ({hint}, or raise --timeout)")

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._in, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()  # Its answers so far still count; the first missing one is reported.

    def _read_lines(self) -> None:
        chunk = os.read(self._out, 1 << 20)
        try:
            lines = self._output.feed(chunk)
        except Invalid as error:
            self._fail(str(error))
        if not chunk and not lines:
            self._fail(f"the adapter {self._how_it_ended()}")
        self._lines.extend(lines)

    def _read_log(self) -> None:
        with suppress(BlockingIOError):
            chunk = os.read(self._err, 1 << 20)
            self._log = (self._log + chunk)[-_TAIL_BYTES:]
            if not chunk and self._err in self._selector.get_map():
                self._selector.unregister(self._err)

    def _how_it_ended(self) -> str:
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its standard output"
        return how_it_ended(status)

    def stderr_tail(self) -> str:
        if not self._closed:
            self._read_log()
        lines = self._log.decode(errors="replace").splitlines()[-_TAIL_LINES:]
        return "\nIts standard error ended with:\n" + "\n".join(f"  | {it}" for it in lines) if lines else ""

    def _fail(self, message: str) -> NoReturn:
        case = self._asked[0].data if self._asked and self._asked[0].op not in _ABOUT_ITSELF else None
        when = "" if case or not self._asked else f"before it answered {self._asked[0].op}, "
        error = AdapterError(when + message + self.stderr_tail(), case)
        self.close()
        raise error

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        process = self._process
        assert process.stdin
        try:
            process.stdin.close()
            if not self._asked:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(2)  # Time to write a coverage file, say.
        finally:
            self._tether.cut()
            process.kill()
            self._selector.close()
            with process:
                pass
