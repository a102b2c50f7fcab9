"""A program in the background, with its log."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from fitlaws.adapters.tether import Tether, how_it_ended
from fitlaws.errors import SetupError

_TAIL_BYTES, _TAIL_LINES = 1 << 16, 20
_GO_PANIC = re.compile(r"^(?:panic|fatal error): ", re.MULTILINE)
_GO_FRAME = re.compile(r"^(\S+)\(.*\)\n\t(?:\S*/)?(\S+\.go:\d+)", re.MULTILINE)
_GO_PLUMBING = re.compile(r"panic$|runtime[./]|k8s\.io/apimachinery/pkg/util/runtime\.")
_PYTHON_FRAME = re.compile(
    r'^  File "(?:.*/)?(.+)", line (\d+), in (.+)\n(?:    .*\n)*(\w[\w.]*\b.*)', re.MULTILINE
)


class Program:
    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], log: Path, folder: Path | None = None
    ) -> None:
        self._argv, self._env, self._log, self._folder = argv, env, log, folder
        self._running: tuple[Tether, subprocess.Popen[bytes]] | None = None

    def start(self) -> None:
        tether = Tether()
        try:
            with self._log.open("ab") as log:
                log.truncate(0)
                process = subprocess.Popen(
                    self._argv,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=self._folder,
                    env=self._env,
                    process_group=tether.group,
                )
        except (OSError, ValueError) as error:
            tether.cut()
            cause = error.strerror if isinstance(error, OSError) else error
            raise SetupError(f"cannot start {shlex.join(self._argv[:1])}: {cause}") from None
        self._running = tether, process

    def stop(self) -> None:
        """Kills it, with all that it started."""
        if self._running:
            (tether, process), self._running = self._running, None
            tether.cut()
            process.kill()
            process.wait()

    def ending(self) -> str | None:
        """How it ended, if it has."""
        status = self._running[1].poll() if self._running else None
        return None if status is None else how_it_ended(status)

    def clear_log(self) -> None:
        os.truncate(self._log, 0)

    def _logged(self) -> str:
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _TAIL_BYTES))
            return log.read().decode(errors="replace")

    def log_tail(self) -> str:
        """Ready to append to a message. A Go panic is shown from its start."""
        text = self._logged()
        panic = _GO_PANIC.search(text)
        lines = (
            text[panic.start() :].splitlines()[:_TAIL_LINES] if panic else text.splitlines()[-_TAIL_LINES:]
        )
        return "\nIts log says:\n" + "\n".join(f"  | {it[:300]}" for it in lines) if lines else ""

    def uncaught(self) -> tuple[str, str] | None:
        """The panic or exception in its log, and where that arose."""
        text = self._logged()
        if panic := _GO_PANIC.search(text):
            frames = (it for it in _GO_FRAME.finditer(text, panic.start()) if not _GO_PLUMBING.match(it[1]))
            if frame := next(frames, None):
                function = re.sub(r"[()*]", "", frame[1].rpartition("/")[2])
                return text[panic.start() :].partition("\n")[0], f"{function}, {frame[2]}"
        for file, line, function, error in _PYTHON_FRAME.findall(text)[-1:]:
            return error, re.sub(r"[()]", "", f"{function}, {file}:{line}")
        return None
