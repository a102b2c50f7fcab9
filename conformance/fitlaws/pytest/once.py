"""Under pytest-xdist, one worker of a machine searches a suite, and the others that need it help."""

from __future__ import annotations

import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from fitlaws.engine.judge import Judge
from fitlaws.errors import FitlawsError
from fitlaws.pytest.helpers import Helpers, help_out

T = TypeVar("T")
_POLL_SECONDS = 0.1
_SWITCH_SECONDS = 0.0001
"""A helper is idle while its thread here waits for the interpreter, which usually takes 5 ms at each turn."""


def once(
    place: Path, search: Callable[[Helpers], T], judge: Callable[[], AbstractContextManager[Judge]]
) -> T:
    """What `search` gives in the first process that asks. If that one dies, the next takes its place.

    `place` begins the names of a few files, in a folder that only this user can open.
    """
    place.parent.mkdir(0o700, exist_ok=True)
    lock, result, address = FileLock(f"{place}.lock"), Path(f"{place}.pickle"), Path(f"{place}.socket")
    helped = False
    while not _acquired(lock):
        if not helped and address.exists():
            helped = True
            # The adapter comes first, so that no piece waits for it to start.
            with suppress(OSError, FitlawsError), judge() as own, ExitStack() as stack:
                help_out([stack.enter_context(Client(str(address))) for _ in range(2)], own)
    try:
        if not result.exists():
            Path(f"{place}.part").write_bytes(pickle.dumps(_lead(address, search)))
            Path(f"{place}.part").replace(result)
        found: T = pickle.loads(result.read_bytes())
        return found
    finally:
        lock.release()


def _acquired(lock: FileLock) -> bool:
    try:
        return bool(lock.acquire(timeout=_POLL_SECONDS))
    except Timeout:
        return False


def _lead(address: Path, search: Callable[[Helpers], T]) -> T:
    helpers = Helpers()

    def admit(listener: Listener) -> None:
        with suppress(OSError):
            while True:
                helpers.add(listener.accept())

    with ExitStack() as stack:
        address.unlink(missing_ok=True)
        with suppress(OSError):  # The path may be too long for a socket. The others then only wait.
            listener = stack.enter_context(Listener(str(address), backlog=64))
            threading.Thread(target=admit, args=[listener], daemon=True).start()
        stack.callback(helpers.dismiss)
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
        return search(helpers)
