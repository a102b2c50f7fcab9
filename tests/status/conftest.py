import json
import subprocess
import sys
from pathlib import Path

import pytest

ADAPTER = """
import asyncio, atexit, contextlib, os, sys, threading, time
from fitlaws_models import has_resource
{top}
class Adapter:
    def has_resource(self, want, available):
        {body}
        return has_resource(want, available)
"""


@pytest.fixture
def adapter(project):
    """Writes mine.py, a right adapter that runs `body` first, and returns its target."""

    def write(body="pass", top=""):
        project("mine.py", ADAPTER.format(top=top, body=body.replace("\n", "\n        ")))
        return "mine.py:Adapter"

    return write


@pytest.fixture
def shell(project, tmp_path, monkeypatch):
    """Runs `python -m LINE` through a shell. The time limit is only reached by a failure."""
    monkeypatch.delenv("FITLAWS_REDIS", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    def run(line):
        command = ["sh", "-c", f'exec "$0" -m {line}', sys.executable]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        report = Path("report.json")
        done.report = json.loads(report.read_text()) if report.exists() else None
        return done

    return run
