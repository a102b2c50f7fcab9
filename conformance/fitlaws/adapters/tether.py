"""Programs that end when this process does, even by `kill -9`."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress


def after_us(script: str, *arguments: str) -> subprocess.Popen[bytes]:
    """A shell in a new process group. It runs the script once its standard input is closed, as by our end."""
    argv = ("/bin/sh", "-c", f'trap "" INT TERM HUP; read _; {script}', "sh", *arguments)
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, process_group=0)


def how_it_ended(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


class Tether:
    """A process group. Start a program in it with `process_group=tether.group`."""

    def __init__(self) -> None:
        self._reaper = after_us("kill -s KILL 0")
        self.group = self._reaper.pid

    def cut(self) -> None:
        """Kill all that is in the group."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)
        self._reaper.communicate()
