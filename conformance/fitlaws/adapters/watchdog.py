"""Gets control back from Python code that runs in this process and does not return."""

from __future__ import annotations

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

from fitlaws.adapters.ending import end_now, watch_for_leftovers
from fitlaws.errors import FitlawsError, Interruption

Result = TypeVar("Result")

_LAST_CHANCE = 3.0
"""Seconds that interrupted code has to give way, before the process is ended."""


class Watchdog:
    """`blame` makes the error to raise, given the place where the code hung.

    Only the main thread can be interrupted, and only while nobody else uses the timer.
    """

    def __init__(self, timeout: float, blame: Callable[[str], FitlawsError]) -> None:
        self._timeout, self._blame = timeout, blame
        self._steps, self._seen, self._since = 0, -1, 0.0
        self._error: FitlawsError | None = None
        self._stuck: list[FrameType] = []

    def progress(self) -> None:
        """Starts the timeout again, unless it has run out: what interrupted code returns is no answer."""
        if self._error:
            raise Interruption
        self._steps += 1

    def run(self, work: Callable[[], Result]) -> Result:
        watch_for_leftovers()
        if (
            threading.current_thread() is not threading.main_thread()
            or signal.getitimer(signal.ITIMER_REAL)[0]
        ):
            return work()
        tracer, profiler = sys.gettrace(), sys.getprofile()
        previous = signal.signal(signal.SIGALRM, self._look)
        interval = min(1.0, self._timeout / 4)
        signal.setitimer(signal.ITIMER_REAL, interval, interval)
        try:
            return work()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            if self._stuck:
                self._stuck = []
                sys.setprofile(profiler if callable(profiler) else None)
                sys.settrace(tracer)
            signal.signal(signal.SIGALRM, previous)
            if self._error:
                raise self._error from None

    def _look(self, number: int, frame: FrameType | None) -> None:
        if self._seen != self._steps:
            self._seen, self._since = self._steps, time.monotonic()
        elif time.monotonic() - self._since >= self._timeout and frame:
            if self._error is None:
                code = frame.f_code
                self._error = self._blame(f"{code.co_name}, {Path(code.co_filename).name}:{frame.f_lineno}")
                self._deadline = time.monotonic() + _LAST_CHANCE
                raise Interruption
            if time.monotonic() > self._deadline:
                end_now(self._error)
            self._insist(frame)

    def _insist(self, innermost: FrameType) -> None:
        """The interruption was caught. A tracer can raise it where no `try` covers: in the handler itself."""
        frames = (frame for frame, _ in traceback.walk_stack(innermost))
        inside = takewhile(lambda frame: frame.f_code is not Watchdog.run.__code__, frames)
        self._stuck += [it for it in inside if not it.f_globals.get("__name__", "").startswith("fitlaws.")]
        if self._stuck:
            self._trace()
            sys.setprofile(self._trace)  # Python drops a tracer that raises, and the caller may retry too.
            if innermost in self._stuck:
                raise Interruption

    def _trace(self, *_: object) -> None:
        sys.settrace(lambda *_: None)
        for frame in self._stuck:
            frame.f_trace = _interrupt


def _interrupt(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        raise Interruption
    return _interrupt
