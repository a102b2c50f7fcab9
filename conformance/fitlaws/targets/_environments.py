"""Cached virtual environments for Python targets, built with uv."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from attrs import frozen
from filelock import FileLock, Timeout
from uv import find_uv_bin

from fitlaws.errors import SetupError
from fitlaws.targets._recipe import cache_folder

LAYOUT = 1
OWN_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


@frozen
class Environment:
    """`package` at `version` (a release or a path), installed from the text of a requirements file."""

    package: str
    version: str
    python: str | None
    requirements: str
    depends_on: bytes = b""

    def interpreter(self, say: Callable[[str], None]) -> Path:
        """The environment's Python, built first unless the cache has it. Safe across processes."""
        identity = repr((LAYOUT, self.python or OWN_PYTHON, self.requirements, self.depends_on))
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        folder = cache_folder() / "python" / f"{self.package}-{digest}"
        try:
            if not _is_complete(folder):
                self._build_once(folder, say)
        except OSError as error:
            raise SetupError(
                f"Cannot build an environment in {folder.parent}: {error}. "
                "Set FITLAWS_CACHE to keep environments elsewhere."
            ) from error
        return folder / "bin" / "python"

    def _build_once(self, folder: Path, say: Callable[[str], None]) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say(f"Waiting for another process to install {self.package} {self.version}")
            lock.acquire()
        try:
            if not _is_complete(folder):
                self._build(folder, say)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        finally:
            lock.release()

    def _build(self, folder: Path, say: Callable[[str], None]) -> None:
        """An environment cannot be moved into place, so a marker written last is what completes it."""
        base = self._base_python(folder.parent)
        say(f"Installing {self.package} {self.version} (once, into {folder})")
        shutil.rmtree(folder, ignore_errors=True)
        step = _uv(folder.parent, "venv", "--no-project", "--python", base, folder.name)
        if step.returncode == 0:
            # The cache may lie inside the user's project. This ends uv's search for that project's overrides.
            (folder / "pyproject.toml").write_text("[tool.uv]\n", encoding="utf-8")
            (folder / "requirements.txt").write_text(self.requirements, encoding="utf-8")
            step = _uv(folder, "pip", "install", "--python", "bin/python", "-r", "requirements.txt")
        if step.returncode != 0:
            raise SetupError(self._explain(step.stderr))
        (folder / "complete").touch()

    def _explain(self, log: str) -> str:
        if f"there is no version of {self.package.lower()}" in " ".join(log.lower().split()):
            return (
                f"The package index has no release {self.version} of {self.package}. "
                f"`pip index versions {self.package}` lists those that it has."
            )
        tail = "\n".join(log.strip().splitlines()[-25:])
        python = self.python or OWN_PYTHON
        return f"Cannot install {self.package} {self.version} for Python {python}. uv says:\n{tail}"

    def _base_python(self, cwd: Path) -> str:
        if self.python in (None, OWN_PYTHON):
            return sys.executable
        found = _uv(cwd, "python", "find", "--no-project", "--system", str(self.python))
        if found.returncode == 0:
            return found.stdout.strip()
        # uv sees only those of pyenv's interpreters that are selected.
        pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))
        if installed := sorted(pyenv.glob(f"versions/{self.python}.*/bin/python")):
            return str(installed[-1])
        raise SetupError(
            f"{self.package} {self.version} needs Python {self.python}, which was not found. Get it with "
            f"`uv python install {self.python}` or `pyenv install {self.python}`, or put a "
            f"python{self.python} from conda or your distribution on the PATH."
        )


def _is_complete(folder: Path) -> bool:
    """Also false once the interpreter that the environment links to has been uninstalled."""
    return (folder / "complete").exists() and (folder / "bin" / "python").exists()


def _uv(cwd: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [find_uv_bin(), "--quiet", "--color=never", "--no-python-downloads", *arguments],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
