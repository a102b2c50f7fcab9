import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

PATIENCE = 120
"""Seconds. Tests wait for events, not for time to pass, so this is only reached by a failure."""


class Process:
    """A program in a session of its own, with its output in files."""

    def __init__(self, argv, folder, name, **options):
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        with self._out.open("wb") as out, self._err.open("wb") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
            self.popen = subprocess.Popen(argv, cwd=folder, start_new_session=True, **streams | options)
        self.json_path = folder / f"{name}.json"

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    @property
    def report(self):
        return json.loads(self.json_path.read_text())

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            alive = self.popen.poll() is None
            if result := condition():
                return result
            assert alive, f"it ended first:\n{self.out}\n{self.err}"
            assert time.monotonic() < deadline, f"waited in vain:\n{self.err}"
            time.sleep(0.05)

    def says(self, text, times=1):
        self.until(lambda: self.err.count(text) >= times)

    def wait(self):
        return self.popen.wait(PATIENCE)

    def interrupt(self):
        """As Ctrl-C does: to the whole group."""
        os.killpg(self.popen.pid, signal.SIGINT)
        return self.wait()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


class Folder:
    """A user's working folder."""

    def __init__(self, path, processes):
        self.path = path
        self._processes = processes
        path.mkdir(exist_ok=True)

    def beside(self, name):
        return Folder(self.path / name, self._processes)

    def spawn(self, argv, **options):
        self._processes.append(Process(argv, self.path, f"p{len(self._processes)}", **options))
        return self._processes[-1]

    def start(self, *arguments, prefix=(), **options):
        report = f"p{len(self._processes)}.json"
        return self.spawn([*prefix, sys.executable, "-m", "fitlaws", *arguments, "--json", report], **options)

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        process.status = process.wait()
        return process

    def fuzz(self, target, *arguments, **options):
        """A search that goes on until it is stopped."""
        workers = [] if {"--workers", "--tx"} & set(arguments) else ["--workers", "1"]
        return self.start("fuzz", target, "--for", "1h", *workers, *arguments, **options)

    def state(self, target):
        from fitlaws.fuzz.store import Store

        store = Store(self.path / ".fitlaws")
        try:
            return store.state(target)
        finally:
            store.close()

    def adapter(self, body):
        """Writes adapter.py, a right `has_resource` that runs `body` first. Returns its two targets."""
        template = Path(__file__).with_name("adapter.py.txt").read_text()
        lines = "\n".join(f"        {line}" for line in body.splitlines())
        (self.path / "adapter.py").write_text(template.replace("BODY", lines))
        return "adapter.py:System", f"cmd:{sys.executable} adapter.py"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("FITLAWS_REDIS", raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    processes = []
    yield Folder(tmp_path, processes)
    for process in processes:
        process.kill()
