import json
import shutil
import signal
import sys
import textwrap
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import pytest

from fitlaws.cli import main

pytest_plugins = ["pytester"]

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return Path(__file__).parent.parent


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working folder, with a way to write files into it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text) if isinstance(text, str) else json.dumps(text))
        # Python would trust its bytecode after a rewrite of the same length, within the same second.
        shutil.rmtree(path.with_name("__pycache__"), ignore_errors=True)
        return path

    return write


@pytest.fixture
def command(project, capsys):
    """Runs `fitlaws` in this process. A file named report.json, if it writes one, is read back."""

    def run(*arguments):
        report = Path("report.json")
        report.unlink(missing_ok=True)
        handler = signal.getsignal(signal.SIGTERM)
        try:
            with pytest.raises(SystemExit) as stop:
                main([str(argument) for argument in arguments])
        finally:
            signal.signal(signal.SIGTERM, handler)
        out, err = capsys.readouterr()
        data = json.loads(report.read_text()) if report.exists() else None
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err, report=data)

    return run


@pytest.fixture
def case():
    """A history from short lines, such as `node n1 cpu=1`, `bound a cpu=1 node="n1"` or `restart`.

    Lines that are joined by `;` make a burst.
    """

    def event(line):
        if ";" in line:
            return {"event": "burst", "events": [event(it) for it in line.split(";")]}
        kind, *words = line.split()
        terms = {
            key: json.loads(value, parse_float=Fraction) for key, value in (it.split("=") for it in words[1:])
        }
        outer = {key: terms.pop(key) for key in ("node",) if key in terms}
        fields = {key: terms.pop(key) for key in ("priority", "device_memory", "unhealthy") if key in terms}
        if kind == "node":
            return {"event": kind, "node": {"id": words[0], "resources": terms, **fields}}
        if kind in ("submit", "pinned", "bound"):
            return {"event": kind, "task": {"id": words[0], "reservation": terms, **fields}, **outer}
        subject = {{"remove": "node", "disturb": "how"}.get(kind, "task"): words[0]} if words else {}
        return {"event": kind, **subject, **({"reservation": terms} if kind == "resize" else {})}

    return lambda *lines: {"op": "history", "events": list(map(event, lines))}
