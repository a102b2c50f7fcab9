"""Ends this process although an adapter's code, which runs in it, would keep it alive."""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from fitlaws.errors import AdapterError, FitlawsError

_GRACE = 5.0
"""Seconds for threads and exit hooks to finish, such as one that writes a coverage file."""

_watching = False
_status: int | None = None


def watch_for_leftovers() -> None:
    """Called whenever an adapter's code is run. A process that runs none is left to end as it will."""
    global _watching
    _watching = True


def limit_exit(status: int) -> None:
    """Once the interpreter begins to exit, give it only so long, and then exit with `status`."""
    global _status
    if not _watching:
        return
    first, _status = _status is None, status
    if first:
        exiting = threading.Event()
        threading.Thread(target=_cut_short, args=(exiting,), daemon=True).start()
        # `atexit` would be too late: its hooks run only once every thread has ended.
        threading._register_atexit(exiting.set)  # type: ignore[attr-defined]


def _cut_short(exiting: threading.Event) -> None:
    exiting.wait()
    time.sleep(_GRACE)
    _exit(_status or 0, f"a thread or an exit hook was still running after {_GRACE:g} s, and was cut short")


def end_now(error: FitlawsError) -> NoReturn:
    """For when an adapter will not give control back. The case is saved, but no report can be written."""
    from fitlaws.formats.cases import SavedCases

    message = f"{error}, and would not be interrupted"
    if isinstance(error, AdapterError) and error.case:
        with suppress(FitlawsError):
            message += f". The case is in {SavedCases().save(error.case)}"
    _exit(2, message)


def _exit(status: int, message: str) -> NoReturn:
    try:
        os.write(2, f"fitlaws: {message}\n".encode(errors="backslashreplace"))
        if sys.__stdout__:
            sys.__stdout__.flush()
    finally:
        os._exit(status)
