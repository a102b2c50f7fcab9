"""The `go` command, as the builder of shims uses it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from fitlaws.errors import SetupError

TAIL_LINES = 25


class GoFailed(Exception):
    """A `go` command failed. The message is the end of what it said; callers add what they were doing."""


@frozen
class Go:
    program: str
    env: Mapping[str, str]

    @classmethod
    def find(cls, target: str, env: Mapping[str, str]) -> Go:
        program = shutil.which("go")
        if program is None:
            raise SetupError(
                f"{target} is built with Go, and there is no `go` on PATH. Install it from "
                "https://go.dev/dl/ or with your package manager (such as `brew install go`), then run again."
            )
        # The shim runs here, so a workspace or a cross-compilation set up for other work must not apply.
        ours = {"GOWORK": "off", "GO111MODULE": "on", "GOOS": "", "GOARCH": "", "CGO_ENABLED": "0"}
        return cls(os.path.abspath(program), {**os.environ, **ours, "GIT_TERMINAL_PROMPT": "0", **env})

    def run(self, folder: Path, *arguments: str) -> str:
        try:
            done = subprocess.run(
                [self.program, *arguments],
                cwd=folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise GoFailed(f"  {self.program}: {error.strerror}") from None
        if done.returncode != 0:
            raise GoFailed(_complaint(done))
        return done.stdout

    def ask(self, folder: Path, *arguments: str) -> dict[str, Any]:
        """Run a command that prints one JSON object."""
        answer: dict[str, Any] = json.loads(self.run(folder, *arguments))
        return answer


def cover_flags(patterns: Iterable[str]) -> list[str]:
    """The main package must be among the patterns. Only atomic counters can be read while a program runs."""
    return ["-cover", "-covermode=atomic", f"-coverpkg={','.join(patterns)}"]


def modules_in(folder: Path) -> dict[str, Path]:
    """The Go modules in a folder and directly below it."""
    files = [*folder.glob("go.mod"), *folder.glob("*/go.mod")]
    names = ((it, re.search(rb'(?m)^module\s+"?([^\s"]+)', it.read_bytes())) for it in files)
    return {os.fsdecode(name[1]): file.parent for file, name in names if name}


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    try:
        text = json.loads(done.stdout)["Error"]  # where `go mod download -json` puts it
    except (ValueError, KeyError, TypeError):
        text = done.stderr
    lines = [line for line in str(text).splitlines() if not line.startswith("go: downloading ")]
    lines = lines or [f"go ended with status {done.returncode}"]
    return "\n".join(f"  {line}" for line in lines[-TAIL_LINES:])
