import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.engine.judge import Judge
from fitlaws.engine.sources import generated
from fitlaws.targets import toil, toil_scaler

pytestmark = pytest.mark.target

ROOT = Path(__file__).parents[2]
CASE = ROOT / "tests/data/cases/cores-4.3-and-0.8.json"
# urllib3 binds a loopback socket on import, to see whether there is IPv6. Nothing may be sent or looked up.
NO_NETWORK = """
import os, runpy, sys

def forbid(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.get")) and event != "socket.gethostname":
        os._exit(3)

sys.addaudithook(forbid)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def node(**resources):
    return {"event": "node", "node": {"id": "n1", "resources": resources}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


def finish(name):
    return {"event": "finish", "task": name}


def play(target, home, *histories):
    launch = target.TARGET.prepare(None, print)
    python, *script = launch.argv
    lines = "".join(json.dumps({"id": 1, "op": "history", "events": events}) + "\n" for events in histories)
    env = {**os.environ, **launch.env, "HOME": str(home)}
    answers = subprocess.check_output([python, "-c", NO_NETWORK, *script], input=lines, text=True, env=env)
    return [json.loads(line) for line in answers.splitlines()]


def baseline(target):
    return json.loads((target.TARGET.folder / "baseline.json").read_text())["entries"]


def test_the_batch_system_plays_histories_without_the_network_or_the_home_folder(tmp_path):
    held = {
        "a": {"cpu": 0.5, "memory": 2**40, "gpu": ["X"]},
        "b": {"cpu": 1, "gpu": ["X", "Y"]},
        "d": {"cpu": 99.5, "disk": 2**50},
    }
    steps = [
        (submit("a", cpu=0.5, memory=2**40, gpu=1), "", "a", ""),
        (node(cpu=128, memory=2**41, disk=2**50, gpu=["X", "Y"]), "a", "", ""),
        (submit("b", cpu=1, gpu=2), "a", "b", ""),
        (submit("c", cpu=1, gpu=3), "a", "b", "c"),
        (submit("d", cpu=99.5, disk=2**50), "ad", "b", "c"),
        (finish("c"), "ad", "b", "c"),
        (finish("a"), "bd", "", "c"),
        (finish("a"), "bd", "", "c"),
    ]
    ordinary, overcommit, no_memory = play(
        toil,
        tmp_path,
        [step[0] for step in steps],
        json.loads(CASE.read_text())["events"],
        [node(cpu=1), submit("a", cpu=1, memory=1)],
    )
    assert [(it["running"], it["pending"], it.get("rejected", [])) for it in ordinary["result"]] == [
        ({name: {"node": "n1", "assignment": held[name]} for name in running}, list(waits), list(rejected))
        for _, running, waits, rejected in steps
    ]
    assert set(overcommit["result"][-1]["running"]) == {"t1", "t2"}
    assert no_memory["error"]["type"] == "refused"
    assert list(tmp_path.iterdir()) == []


def test_the_scaler_packs_without_the_network(tmp_path):
    tasks = [submit("a", cpu=3), submit("b", cpu=2), submit("c", memory=9), submit("d", cpu=1), submit("e")]
    (answer,) = play(toil_scaler, tmp_path, [node(cpu=4, memory=8), *tasks])
    running = {name: {"node": "n1"} for name in "ade"}
    assert answer["result"][-1] == {"running": running, "pending": ["b"], "rejected": ["c"]}


def test_the_case_of_4_3_and_0_8_cores_fails(tmp_path):
    command = [sys.executable, "-m", "fitlaws", "replay", CASE, "toil", "--no-baseline"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "t1 holds cpu=4.2, but reserved cpu=4.3" in done.stdout


def test_the_cases_of_a_default_check_find_a_job_that_is_charged_too_little():
    """To save time, Toil gets only those with an amount that is a tenth short when it has been a float."""
    short = re.compile(rb'"cpu": ?(4\.3|8\.[16]|9\.1|1[678]\.[27]|3[2-7]\.[49]|(6[4-9]|7[0-5])\.[38])\b')
    launch, history, found = toil.TARGET.prepare(None, print), OPERATIONS["history"], 0
    with ProcessAdapter(launch.argv, 180, launch.env) as adapter:
        judge, hello = Judge(adapter), adapter.hello
        for seed in range(1, 6):
            source = RandomSource(f"{seed}/history")
            cases = generated(history, hello.dialects["history"], hello.cases["history"], source)
            verdicts = judge.judge([case for case in cases if short.search(case.text)])
            found += any(it.symptom == "holds-less" for each in verdicts for it in each.broken.values())
    assert found >= 4


def test_the_batch_system_breaks_only_the_laws_of_its_known_faults():
    launch, history = toil.TARGET.prepare(None, print), OPERATIONS["history"]
    with ProcessAdapter(launch.argv, 180, launch.env) as adapter:
        cases = list(generated(history, adapter.hello.dialects["history"], 200, RandomSource(1)))
        verdicts = Judge(adapter).judge(cases)
    assert {it.law for it in verdicts if it.broken} <= {entry["law"] for entry in baseline(toil)}
    assert sum(it.passed for it in verdicts) > 100
    assert sum(it.judged for it in verdicts) >= 196


def test_the_scaler_has_its_known_fault_and_no_other(check_report):
    report = check_report("toil-scaler", "--cases", "300")
    assert (report["status"], report["findings"], len(report["known"])) == (0, [], 1)


def test_each_fault_shows_without_fitlaws():
    python = toil.TARGET.prepare(None, print).argv[0]
    scripts = sorted((ROOT / "reproducers/toil").glob("[a-z]*.py"))
    faults = {entry["id"] for entry in (*baseline(toil), *baseline(toil_scaler))}
    assert {script.stem.replace("_", "-") for script in scripts} == faults
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda script: subprocess.check_output([python, script], text=True), scripts)
        for script, output in zip(scripts, outputs, strict=True):
            assert output.startswith("REPRODUCED"), script
