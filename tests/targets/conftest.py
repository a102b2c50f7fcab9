"""Fixtures for the tests of targets in Go."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fitlaws

REPRODUCERS = Path(__file__).parents[2] / "reproducers"
# The flags of GoTarget, so that Go's cache serves both.
GO_ENV = {"CGO_ENABLED": "0", "GOFLAGS": "-trimpath -buildvcs=false", "GOWORK": "off"}


def _go(folder, *arguments):
    return subprocess.check_output(["go", *arguments], cwd=folder, env={**os.environ, **GO_ENV}, text=True)


@pytest.fixture
def check_report(tmp_path):
    """Runs `fitlaws check` and returns its JSON report."""

    def check(*arguments):
        command = [sys.executable, "-m", "fitlaws", "check", *arguments, "--seed", "1", "--no-saved"]
        done = subprocess.run(
            [*command, "--json", "report.json"], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode in (0, 1), done.stderr
        return json.loads((tmp_path / "report.json").read_text())

    return check


@pytest.fixture
def ask_shim():
    """Sends one request to a target's default version and returns the result."""

    def ask(target, **request):
        line = json.dumps({"id": 1, **request})
        answer = subprocess.check_output(target.prepare(None, print).argv, input=line, text=True)
        return json.loads(answer)["result"]

    return ask


@pytest.fixture
def who_runs(ask_shim, case):
    """Who runs after each line of a history, as `task@node`. The laws must accept it too."""

    def play(target, *lines):
        fitlaws.assert_conforms(history := case(*lines), target.folder.name)
        answer = ask_shim(target, **history)
        return [
            " ".join(f"{task}@{it['node']}" for task, it in sorted(seen["running"].items()))
            for seen in answer
        ]

    return play


@pytest.fixture(scope="session")
def go_reproducer(tmp_path_factory):
    """Runs one reproducer of a system and returns what it printed. Each system's are built once."""
    programs = tmp_path_factory.mktemp("reproducers")

    def run(system, name):
        program = programs / system
        if not program.exists():
            _go(REPRODUCERS / system, "build", "-ldflags=-s -w", "-o", str(program), ".")
        return subprocess.run([program, name], capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture
def go_checkout_with(tmp_path, monkeypatch):
    """Copies the source of a target's default version, and replaces one piece of text in one file."""
    monkeypatch.setenv("FITLAWS_CACHE", str(tmp_path / "cache"))

    def plant(target, file, old, new):
        module = f"{target.module}@{target.default_version}"
        source = json.loads(_go(tmp_path, "mod", "download", "-json", module))["Dir"]
        checkout = tmp_path / "checkout"
        shutil.copytree(source, checkout, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(checkout):
            os.chmod(folder, 0o755)  # Go's module cache is read-only.
        text = (checkout / file).read_text()
        assert text.count(old) == 1
        (checkout / file).write_text(text.replace(old, new))
        return checkout

    return plant
