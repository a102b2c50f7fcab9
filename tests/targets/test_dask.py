import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fitlaws.targets.dask import TARGET

pytestmark = pytest.mark.target

REPRODUCERS = Path(__file__).parents[2] / "reproducers" / "dask"
FAULTS = {"fractions-drift", "cancel-wakes-nothing", "growth-wakes-nothing", "shrink-strands-queue"}
FAULTS |= {"early-name-means-host", "name-keeps-old-address"}
NO_NETWORK = """
import runpy, sys

def forbid(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.getaddrinfo"):
        assert arguments[0] == "127.0.0.1", (event, arguments)  # Only parsing that address is allowed.

sys.addaudithook(forbid)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def node(name, **resources):
    return {"event": "node", "node": {"id": name, "resources": resources}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


def finish(name):
    return {"event": "finish", "task": name}


def fitlaws(folder, *arguments, **env):
    command = [sys.executable, "-m", "fitlaws", *arguments, "--json", "report.json"]
    done = subprocess.run(command, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done, json.loads((folder / "report.json").read_text())


def test_a_history_plays_without_the_network():
    steps = [
        (submit("a", gpu=0.5), {}, ["a"]),
        (node("n1", gpu=2), {"a": "n1"}, []),
        (submit("b", gpu=2), {"a": "n1"}, ["b"]),
        (submit("c", gpu=2), {"a": "n1"}, ["b", "c"]),
        (finish("c"), {"a": "n1"}, ["b"]),
        (finish("a"), {"b": "n1"}, []),
        (finish("a"), {"b": "n1"}, []),
        (node("n1"), {"b": "n1"}, []),
        (node("n2", gpu=2), {"b": "n1"}, []),
        ({"event": "remove", "node": "n1"}, {"b": "n2"}, []),
    ]
    launch = TARGET.prepare(None, print)
    python, *script = launch.argv
    request = json.dumps({"id": 1, "op": "history", "events": [event for event, _, _ in steps]})
    answer = subprocess.check_output(
        [python, "-c", NO_NETWORK, *script], input=request, text=True, env={**os.environ, **launch.env}
    )
    held = {"a": {"gpu": 0.5}, "b": {"gpu": 2}}
    assert json.loads(answer)["result"] == [
        {
            "running": {name: {"node": at, "assignment": held[name]} for name, at in running.items()},
            "pending": waits,
        }
        for _, running, waits in steps
    ]


def test_the_default_release_has_its_known_faults_and_no_others(tmp_path):
    done, report = fitlaws(tmp_path, "check", "dask", "--seed", "1")
    assert (done.returncode, report["findings"]) == (0, [])
    operations = report["targets"][0]["operations"].values()
    assert report["checked"] >= 900
    assert sum(it["checked"] + it["recorded"] for it in operations) >= 2700
    assert all(f"KNOWN {fault}" in done.stdout for fault in FAULTS)


def test_a_task_may_wait_on_a_worker_whose_dropped_kind_stays_at_zero(tmp_path):
    events = [node("n1", gpu=1, nic=0), node("n1", gpu=1), submit("a", gpu=1), submit("b", gpu=1, nic=0)]
    (tmp_path / "case.json").write_text(
        json.dumps({"op": "history", "events": [*events, node("n2", gpu=1, nic=0)]})
    )
    _, report = fitlaws(tmp_path, "replay", "case.json", "dask", "--no-baseline")
    assert (report["checked"], report["findings"]) == (1, [])


@pytest.mark.parametrize("released", ["min(needed, 1)", "int(needed)"])
@pytest.mark.heavy
def test_the_baseline_does_not_hide_a_leak_in_the_current_environment(tmp_path, released):
    packages = next(Path(TARGET.prepare(None, print).argv[0]).parents[1].glob("lib/*/site-packages"))
    source = shutil.copytree(packages / "distributed", tmp_path / "distributed") / "worker_state_machine.py"
    release = "self.available_resources[resource] += needed"
    assert release in source.read_text()
    source.write_text(
        source.read_text().replace(release, f"self.available_resources[resource] += {released}")
    )

    arguments = ["check", "dask@current", "--seed", "1", "--op", "history", "--cases", "100"]
    environment = {"VIRTUAL_ENV": str(packages.parents[2]), "PYTHONPATH": str(tmp_path)}
    done, report = fitlaws(tmp_path, *arguments, **environment)
    assert done.returncode == 1
    shapes = [[event["event"] for event in finding["case"]["events"]] for finding in report["findings"]]
    assert any(sorted(shape) == ["finish", "node", "submit", "submit"] for shape in shapes)


def test_releases_that_the_shim_cannot_drive_are_turned_down(tmp_path):
    command = [sys.executable, "-m", "fitlaws", "check", "dask@2022.1.0"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "2023.12.0 or later" in done.stderr


def test_each_fault_shows_on_a_real_cluster_without_fitlaws():
    python = TARGET.prepare(None, print).argv[0]
    scripts = sorted(REPRODUCERS.glob("[a-z]*.py"))
    assert {script.stem.replace("_", "-") for script in scripts} >= FAULTS
    with ThreadPoolExecutor() as pool:  # They mostly wait.
        outputs = pool.map(lambda script: subprocess.check_output([python, script], text=True), scripts)
        for script, output in zip(scripts, outputs, strict=True):
            assert output.startswith("REPRODUCED"), script


def test_a_drift_that_takes_ten_tasks_is_the_known_one(tmp_path, root):
    _, report = fitlaws(tmp_path, "replay", root / "tests/data/cases/fractions-drift-late.json", "dask")
    assert (report["findings"], [it["id"] for it in report["known"]]) == ([], ["fractions-drift"])
