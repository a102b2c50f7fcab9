"""Starts workers through execnet's gateways, as pytest-xdist does, and starts them again when they die."""

from __future__ import annotations

import pickle
import re
import signal
import threading
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from queue import SimpleQueue

import execnet

from fitlaws.errors import InputError
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.messages import Ended, Message, Shared, Stop, unpack
from fitlaws.reports.types import WorkerRecord
from fitlaws.shimkit.runner import text_of

MAX_WORKERS = 1024

_BOOT = """
import importlib.metadata, sys
wanted = channel.receive()
try:
    found = importlib.metadata.version("fitlaws")
except importlib.metadata.PackageNotFoundError:
    found = "no fitlaws"
channel.send(None if found == wanted else "%s has %s, not fitlaws %s" % (sys.executable, found, wanted))
if found == wanted:
    from fitlaws.fuzz.worker import Worker
    Worker(channel).serve()
"""

Received = tuple["WorkerHandle | None", Message]
"""A message and the worker that sent it, if one did."""


def gateways(specs: Iterable[str]) -> list[str]:
    """One gateway for each worker. `4*ssh=host` stands for four."""
    found: list[str] = []
    for spec in specs:
        match = re.fullmatch(r"(?:(\d{1,6})\*)?(.*)", spec, re.DOTALL)
        assert match
        try:
            parsed = execnet.XSpec(match[2])
        except (ValueError, AttributeError, IndexError) as error:
            raise InputError(f"--tx {spec}: not a gateway: {error}") from None
        if not (parsed.popen or parsed.ssh or parsed.vagrant_ssh or parsed.socket):
            raise InputError(f"--tx {spec}: a gateway begins with popen, ssh=HOST or socket=HOST:PORT")
        found += [match[2]] * int(match[1] or 1)
    return found


class WorkerHandle:
    """One worker process, as the run sees it. Its messages go to `inbox`, and the last is `Ended`."""

    def __init__(self, gateway: str, job: Job, inbox: SimpleQueue[Received], delay: float = 0.0) -> None:
        self.gateway, self.job = gateway, job
        self.ready = self.done = False
        self.about = WorkerRecord(
            gateway=gateway, host=None, pid=None, stream=job.stream, checked=0, peak_kb=None, error=None
        )
        self._inbox = inbox
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._cancelled = threading.Event()
        self._group = execnet.Group(execmodel="main_thread_only")
        # All that may block on the network happens in this thread, so that one machine cannot stall the run.
        self._thread = threading.Thread(target=self._run, args=(delay,), daemon=True)
        self._thread.start()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def send(self, message: Shared | Stop) -> None:
        if isinstance(message, Stop):
            self._cancelled.set()
        self._outbox.put(pickle.dumps(message))

    def kill(self) -> None:
        self._cancelled.set()
        self._outbox.put(None)

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self, delay: float) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # The new process inherits this.
        cause = None
        try:
            if not self._cancelled.wait(delay):
                cause = self._exchange_messages()
        except Exception as error:  # execnet lets through whatever its transports raise.
            cause = text_of(error).strip() or type(error).__name__
        with suppress(Exception):
            self._group.terminate(timeout=1.0)
        self._inbox.put((self, Ended(cause)))

    def _exchange_messages(self) -> str | None:
        channel = self._group.makegateway(self.gateway).remote_exec(_BOOT)
        channel.send(version("fitlaws"))
        if mismatch := channel.receive():
            return str(mismatch)
        channel.send(pickle.dumps(self.job))
        channel.setcallback(self._receive, endmarker=None)
        with suppress(OSError):
            while data := self._outbox.get():
                channel.send(data)
        with suppress(channel.TimeoutError, EOFError):
            channel.waitclose(0.1)  # Raises what the worker raised.
        return None

    def _receive(self, message: bytes | None) -> None:
        if message is None:
            self._outbox.put(None)
        else:
            self._inbox.put((self, unpack(message)))
