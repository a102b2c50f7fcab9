import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fitlaws.targets.luigi import TARGET

pytestmark = pytest.mark.target

PYPROJECT = """
[project]
name = "luigi"
version = "3.8.1"
dependencies = {dependencies}

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""


def check(folder, *arguments):
    command = [sys.executable, "-m", "fitlaws", "check", *arguments, "--seed", "1", "--json", "report.json"]
    done = subprocess.run([*command, "--no-saved"], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return json.loads((folder / "report.json").read_text())


def test_holdings_survive_a_restart_and_an_unlisted_kind_has_a_limit_of_one():
    steps = [
        ({"event": "submit", "task": {"id": "a", "reservation": {"db": 2}}}, {}, ["a"]),
        ({"event": "node", "node": {"id": "n", "resources": {"db": 3}}}, {"a": 2}, []),
        ({"event": "submit", "task": {"id": "b", "reservation": {"db": 2}}}, {"a": 2}, ["b"]),
        ({"event": "restart"}, {"a": 2}, ["b"]),
        ({"event": "node", "node": {"id": "n", "resources": {}}}, {"a": 2}, ["b"]),
        ({"event": "finish", "task": "a"}, {}, ["b"]),
        ({"event": "submit", "task": {"id": "c", "reservation": {"db": 1}}}, {"c": 1}, ["b"]),
        ({"event": "finish", "task": "b"}, {"c": 1}, []),
    ]
    launch = TARGET.prepare(None, print)
    request = json.dumps({"id": 1, "op": "history", "events": [event for event, _, _ in steps]})
    answer = subprocess.check_output(launch.argv, input=request, text=True, env={**os.environ, **launch.env})
    assert json.loads(answer)["result"] == [
        {
            "running": {name: {"node": "n", "assignment": {"db": n}} for name, n in running.items()},
            "pending": waits,
        }
        for _, running, waits in steps
    ]


def test_the_default_release_has_its_known_fault_and_no_other(tmp_path):
    report = check(tmp_path, "luigi")
    assert (report["findings"], [it["id"] for it in report["known"]]) == ([], ["busy-worker-is-not-counted"])
    operations = report["targets"][0]["operations"].values()
    assert report["checked"] >= 3500
    assert sum(it["checked"] + it["recorded"] for it in operations) >= 5000


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The scheduler's file in a checkout at ./fork."""
    packages = next(Path(TARGET.prepare(None, print).argv[0]).parents[1].glob("lib/*/site-packages"))
    monkeypatch.setenv("FITLAWS_CACHE", str(tmp_path / "cache"))
    source = shutil.copytree(packages / "luigi", tmp_path / "fork" / "luigi") / "scheduler.py"
    pins = (TARGET.shim_folder / "requirements-3.8.1.txt").read_text().split()
    pins.remove("luigi==3.8.1")
    (tmp_path / "fork" / "pyproject.toml").write_text(PYPROJECT.format(dependencies=json.dumps(pins)))
    return source


def test_a_fault_planted_in_a_checkout_is_found(tmp_path, source):
    arguments = ["luigi@./fork", "--op", "history", "--cases", "200", "--no-baseline"]
    assert check(tmp_path, *arguments)["findings"] == []

    # A restart now forgets what running tasks hold.
    index = (
        "for task in self._tasks.values():\n                self._status_tasks[task.status][task.id] = task"
    )
    assert index in source.read_text()
    source.write_text(source.read_text().replace(index, f"{index}; task.resources_running = {{}}"))
    (finding,) = check(tmp_path, *arguments)["findings"]  # One fault, though it breaks three laws.
    assert [event["event"] for event in finding["case"]["events"]] == ["node", "submit", "restart"]


@pytest.mark.heavy
def test_blocked_tasks_that_hoard_another_kind_are_found(tmp_path, root, source):
    def replay(target):
        case = root / "tests/data/cases/blocked-tasks-hoard.json"
        command = [sys.executable, "-m", "fitlaws", "replay", case, target]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    # Room is now held back even for a task that could not start, as in luigi#496.
    room = " and self._has_resources(task.resources, greedy_resources)"
    assert source.read_text().count(room) == 1
    source.write_text(
        source.read_text().replace(room, "").replace("if in_workers and", f"if in_workers{room} and")
    )
    assert replay("luigi").returncode == 0
    assert "q1 waits for query=1" in replay("luigi@./fork").stdout
    findings = check(tmp_path, "luigi@./fork", "--op", "history", "--cases", "1000")["findings"]
    assert "history.fits-runs" in {law for it in findings for law in it["laws"]}
