"""Standard output and error that never raise. A failed write is remembered, and the run goes on.

So the report files are still written, and an adapter that prints is not taken to have crashed.
"""

from __future__ import annotations

import io
import os
import sys
from typing import Any

failures: list[str] = []
"""What could not be written, and why."""


class _Outlet(io.FileIO):
    def __init__(self, descriptor: int, title: str) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._title = title

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not isinstance(error, BrokenPipeError):  # That is only a reader who has seen enough.
                failures.append(f"{self._title} cannot be written: {error.strerror}")
            _point_at_nothing(self.fileno(), os.O_WRONLY)
            return len(data)


def _point_at_nothing(descriptor: int, mode: int) -> None:
    nothing = os.open(os.devnull, mode)
    if nothing != descriptor:
        os.dup2(nothing, descriptor)
        os.close(nothing)
    os.set_inheritable(descriptor, True)


def guard() -> None:
    """Replaces the process's own streams. One that a caller has redirected is left to that caller."""
    for descriptor, name, title in ((1, "stdout", "standard output"), (2, "stderr", "standard error")):
        stream = getattr(sys, name)
        if stream is not getattr(sys, f"__{name}__"):
            continue
        if stream is None:  # It is closed. Writes still fail, but no file of ours can take its number.
            _point_at_nothing(descriptor, os.O_RDONLY)
        else:
            stream.flush()
        outlet = io.BufferedWriter(_Outlet(descriptor, title))
        encoding = getattr(stream, "encoding", None)
        setattr(sys, name, io.TextIOWrapper(outlet, encoding, "backslashreplace", line_buffering=True))
