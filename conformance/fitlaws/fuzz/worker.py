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
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from attrs import evolve

from fitlaws._law import DEFINED, load_laws
from fitlaws.adapters.ending import limit_exit
from fitlaws.core.registry import HOW_TO_LOAD
from fitlaws.core.wire import encode_any_text
from fitlaws.engine.other import open_other
from fitlaws.errors import FitlawsError, Interruption, LawError, own_trouble
from fitlaws.formats import streams
from fitlaws.fuzz.job import Job
from fitlaws.fuzz.link import Link, Trail
from fitlaws.fuzz.search import Message, Search, breakdown
from fitlaws.targets._target import TIMEOUT, Target


def collect_rarely() -> None:
    """Cases and verdicts die young and form no cycles, so looking for garbage often would be wasted time."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)


class Worker:
    """The run sends pickles, as it sends the code to run. It is sent only JSON and bytes in return."""

    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._job: Job = pickle.loads(channel.receive())
        self._orders: SimpleQueue[Message] = SimpleQueue()
        self._trail = Trail(Path(tempfile.gettempdir(), self._job.trail))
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
            self._channel.setcallback(self._hear, endmarker=None)
            self._tell("started", {"host": socket.gethostname(), "pid": os.getpid()})
            self._work()
        except FitlawsError as error:
            kind = "fault" if isinstance(error, LawError) else "failed"  # No other worker makes up for it.
            self._tell(kind, {"message": str(error), "case": getattr(error, "case", None)})
        except Interruption:
            if self._search:
                self._search.abandon()
        except KeyboardInterrupt:  # No signal raises it here, so the adapter did: the trail will tell when.
            return
        except BaseException as error:
            self._tell("fault", {"message": own_trouble(error), "case": None})
        finally:
            self._done = True
            limit_exit(0)
        self._trail.remove()
        usage = resource.getrusage(resource.RUSAGE_SELF)
        self._tell("done", {"peak_kb": usage.ru_maxrss >> (10 if sys.platform == "darwin" else 0)})

    def _work(self) -> None:
        job = self._job
        load_laws()
        target = Target(job.target, bool(job.against), job.timeout)
        for name in sorted(set(job.laws) - DEFINED.keys()):
            raise LawError(name, f"is unknown to the worker in {Path.cwd()}. {HOW_TO_LOAD}")
        against = Target(job.against, True, job.timeout) if job.against else None
        left, retried = self._trail.read()
        if left:
            job = evolve(job, scopes=False)  # A second pass through a scope would die in the same place.
        with (
            Link(lambda: target.open(job.timeout, self._say), job.timeout or TIMEOUT, self._trail) as link,
            open_other(against, job.timeout, self._say) as other,
        ):
            self._search = search = Search(job, link, self._tell, other)
            if left and retried:
                death = breakdown(left[0], "the adapter took the worker's process down, or hung in it")
                self._tell("breakdown", death | {"repeats": {"failed": 1, "of": 1}})
            elif left:
                search.retry(left)  # If one of them was the cause, the next worker here will know which.
            collect_rarely()
            while not self._stopping:
                while not self._orders.empty():
                    search.inbox.append(self._orders.get())
                search.step()
            search.finish()

    def _hear(self, data: bytes | None) -> None:
        """Runs in execnet's thread."""
        kind, body = ("gone", None) if data is None else pickle.loads(data)
        if kind not in ("stop", "abort", "gone"):
            (self._search.inbox.append if self._search else self._orders.put)((kind, body))
            return
        self._stopping = True
        if self._search:
            self._search.stopping = True
        if kind != "stop" and not self._done:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)

    def _abort(self, *_: object) -> None:
        if self._may_abort and not self._done:
            self._done = True
            raise Interruption

    def _say(self, text: str) -> None:
        self._tell("say", text)

    def _tell(self, kind: str, body: Any) -> None:
        self._may_abort = False  # Half a message would garble the channel.
        with suppress(OSError):  # The run is gone, and `_hear` is about to learn of it.
            self._channel.send((kind, body if kind == "specimen" else encode_any_text(body)))
        self._may_abort = True
