"""A worker process, at the far end of an execnet channel."""

from __future__ import annotations

import gc
import os
import pickle
import resource
import signal
import socket
import sys
import tempfile
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from attrs import evolve
from execnet.gateway_base import Channel

from fitlaws._law import DEFINED
from fitlaws.adapters.ending import limit_exit
from fitlaws.adapters.own_laws import load_laws
from fitlaws.adapters.python import TIMEOUT
from fitlaws.core.registry import HOW_TO_LOAD
from fitlaws.engine.against import open_other
from fitlaws.errors import FitlawsError, Interruption, LawError, own_trouble
from fitlaws.formats import streams
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.messages import BrokeDown, Done, Failed, Message, Said, Shared, Started, Stop, pack
from fitlaws.fuzz.restartable import CrashLog, RestartableAdapter
from fitlaws.fuzz.search import Search, breakdown
from fitlaws.reports.types import ErrorRecord
from fitlaws.targets._target import Target


def collect_rarely() -> None:
    """Cases and verdicts die young and form no cycles, so looking for garbage often would be wasted time."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)


class Worker:
    """The run sends pickles, as it sends the code to run. It is sent only JSON in return."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._job: Job = pickle.loads(channel.receive())
        self._inbox: deque[Shared] = deque()
        self._crash_log = CrashLog(Path(tempfile.gettempdir(), self._job.crash_log))
        self._search: Search | None = None
        self._stopping = self._done = False
        self._may_abort = True

    def serve(self) -> None:
        # Ctrl-C reaches every process of a terminal's group, but it is for the run to say what happens.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        signal.signal(signal.SIGUSR1, self._abort)
        streams.guard()
        try:
            self._channel.setcallback(self._receive, endmarker=None)
            self._tell(Started(socket.gethostname(), os.getpid()))
            self._work()
        except FitlawsError as error:
            failure: ErrorRecord = {"message": str(error), "case": getattr(error, "case", None)}
            self._tell(Failed(failure, our_fault=isinstance(error, LawError)))
        except Interruption:
            if self._search:
                self._search.abandon()
        except (
            KeyboardInterrupt
        ):  # No signal raises it here, so the adapter did: the crash log will tell when.
            return
        except BaseException as error:
            self._tell(Failed({"message": own_trouble(error), "case": None}, our_fault=True))
        finally:
            self._done = True
            limit_exit(0)
        self._crash_log.remove()
        usage = resource.getrusage(resource.RUSAGE_SELF)
        self._tell(Done(usage.ru_maxrss >> (10 if sys.platform == "darwin" else 0)))

    def _work(self) -> None:
        job = self._job
        load_laws()
        target = Target(job.target, bool(job.against), job.timeout)
        for name in sorted(set(job.laws) - DEFINED.keys()):
            raise LawError(name, f"is unknown to the worker in {Path.cwd()}. {HOW_TO_LOAD}")
        against = Target(job.against, True, job.timeout) if job.against else None
        if last := self._crash_log.read():
            job = evolve(job, scopes=False)  # A second pass through a scope would die in the same place.
        with (
            RestartableAdapter(
                lambda: target.open(job.timeout, self._say, job.coverage),
                job.timeout or TIMEOUT,
                self._crash_log,
            ) as adapter,
            open_other(against, job.timeout, self._say, job.coverage) as other,
        ):
            self._search = search = Search(job, adapter, self._tell, other)
            left = last.cases(adapter.hello.dialects)
            if left and last.retry:
                death = breakdown(left[0], "the adapter took the worker's process down, or hung in it")
                self._tell(BrokeDown(death | {"repeats": {"failed": 1, "of": 1}}))
            elif left:
                search.retry(left)  # If one of them was the cause, the next worker here will know which.
            collect_rarely()
            search.inbox = self._inbox
            search.run(until=lambda: self._stopping)

    def _receive(self, data: bytes | None) -> None:
        """Runs in execnet's thread."""
        message: Shared | Stop = Stop(at_once=True) if data is None else pickle.loads(data)
        if isinstance(message, Shared):
            self._inbox.append(message)
            return
        self._stopping = True
        if self._search:
            self._search.stopping = True
        if message.at_once and not self._done:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)

    def _abort(self, *_: object) -> None:
        if self._may_abort and not self._done:
            self._done = True
            raise Interruption

    def _say(self, text: str) -> None:
        self._tell(Said(text))

    def _tell(self, message: Message) -> None:
        self._may_abort = False  # Half a message would garble the channel.
        with suppress(OSError):  # The run is gone, and `_receive` is about to learn of it.
            self._channel.send(pack(message))
        self._may_abort = True
