import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fitlaws.targets import snakemake, snakemake_ilp

pytestmark = pytest.mark.target

REPRODUCERS = Path(__file__).parents[2] / "reproducers" / "snakemake"
TARGETS = {"snakemake": snakemake.TARGET, "snakemake-ilp": snakemake_ilp.TARGET}
TIB = 1024 * 1024


def node(**resources):
    return {"event": "node", "node": {"id": "n", "resources": resources}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


def finish(name):
    return {"event": "finish", "task": name}


def entries(target):
    return json.loads((target.folder / "baseline.json").read_text())["entries"]


def play(name, *histories):
    launch = TARGETS[name].prepare(None, print)
    requests = "\n".join(json.dumps({"id": 1, "op": "history", "events": it}) for it in histories)
    answers = subprocess.check_output(launch.argv, input=requests, text=True, env=os.environ | launch.env)
    return [json.loads(line)["result"] for line in answers.splitlines()]


def fitlaws(folder, *arguments, **env):
    command = [sys.executable, "-m", "fitlaws", *arguments, "--json", "report.json"]
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done, json.loads((folder / "report.json").read_text())


@pytest.mark.parametrize("name", TARGETS)
def test_jobs_are_clamped_charged_and_freed_by_the_selector_that_is_named(name):
    held = {"a": {"_cores": 1, "mem_mb": 60}, "b": {"_cores": 4, "mem_mb": 100}, "c": {"_cores": 1, "gpu": 9}}
    steps = [
        (submit("a", _cores=1, mem_mb=60), "", "a", ""),
        (node(_cores=4, mem_mb=100), "a", "", ""),
        (submit("b", _cores=8, mem_mb=500), "a", "b", "b"),
        (submit("c", _cores=1, gpu=9), "ac", "b", "b"),
        (submit("d", _cores=1, mem_mb=41), "ac", "bd", "b"),
        (finish("d"), "ac", "b", "b"),
        (finish("c"), "a", "b", "b"),
        (finish("c"), "a", "b", "b"),
        (finish("a"), "b", "", "b"),
        (finish("b"), "", "", ""),
    ]
    tight = [node(_cores=4, mem_mb=2 * TIB - 1), *(submit(it, _cores=1, mem_mb=TIB) for it in "ab")]
    seen, squeezed = play(name, [event for event, *_ in steps], tight)
    assert [(it["running"], it["pending"], it.get("clamped", {})) for it in seen] == [
        (
            {it: {"node": "n", "assignment": held[it]} for it in running},
            list(waiting),
            {it: held[it] for it in clamped},
        )
        for _, running, waiting, clamped in steps
    ]
    assert squeezed[-1]["pending"] == {"snakemake": ["b"], "snakemake-ilp": []}[name]


def test_generated_cases_are_all_judged_and_show_only_the_known_fault(tmp_path):
    # Without the baseline, whose recorded cases take too long for this file.
    _, report = fitlaws(tmp_path, "check", "snakemake", "--seed", "1", "--cases", "30", "--no-baseline")
    history = report["targets"][0]["operations"]["history"]
    assert (history["checked"], history["refused"]) == (30, 0)
    (finding,) = report["findings"]
    pool, _ = finding["case"]["events"]
    assert (finding["law"], pool["node"]["resources"]) == ("history.fits-runs", {"_cores": 0})


def test_a_leak_planted_in_the_freeing_of_resources_is_found(tmp_path):
    environment = Path(snakemake.TARGET.prepare(None, print).argv[0]).parents[1]
    package = next(environment.glob("lib/*/site-packages/snakemake"))
    source = shutil.copytree(package, tmp_path / "snakemake") / "scheduling" / "job_scheduler.py"
    freeing = "self.resources[name] += value"
    assert source.read_text().count(freeing) == 1
    source.write_text(source.read_text().replace(freeing, "self.resources[name] += min(value, 1)"))

    events = [node(_cores=2), submit("a", _cores=2), finish("a"), submit("b", _cores=2)]
    (tmp_path / "case.json").write_text(json.dumps({"op": "history", "events": events}))
    arguments = ["replay", "case.json", "snakemake@current", "--no-baseline"]
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done, report = fitlaws(tmp_path, *arguments, VIRTUAL_ENV=str(environment), PYTHONPATH=path)
    assert (done.returncode, len(report["findings"])) == (1, 1)
    assert "history.capacity-returns" in done.stdout


def test_each_fault_shows_through_a_real_snakefile_without_fitlaws():
    python = snakemake.TARGET.prepare(None, print).argv[0]
    scripts = sorted(REPRODUCERS.glob("[a-z]*.py"))
    faults = {entry["id"] for target in TARGETS.values() for entry in entries(target)}
    assert {script.stem.replace("_", "-") for script in scripts} == faults
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda script: subprocess.check_output([python, script], text=True), scripts)
        for script, output in zip(scripts, outputs, strict=True):
            assert output.startswith("REPRODUCED"), script
