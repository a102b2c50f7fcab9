import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fitlaws.targets.dstack import TARGET

pytestmark = pytest.mark.target

REPRODUCERS = Path(__file__).parents[2] / "reproducers" / "dstack"
FAULTS = {"blocks-forget-arch", "open-bound-is-not-zero", "optional-gpus-conflict", "infinite-size"}
FEW = ("--seed", "1", "--cases", "150")
# One process for all, because importing dstack's server takes seconds.
RUN_EACH = "import runpy, sys\nfor script in sys.argv[1:]: runpy.run_path(script)"


def fitlaws(folder, *arguments):
    command = [sys.executable, "-m", "fitlaws", *arguments, "--json", "report.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return json.loads((folder / "report.json").read_text())


def test_the_default_release_has_its_known_faults_and_no_others(tmp_path):
    report = fitlaws(tmp_path, "check", "dstack", "--seed", "1", "--cases", "800")
    assert (report["status"], report["findings"]) == (0, [])
    assert {fault["id"] for fault in report["known"]} == FAULTS
    laws = [law for law in report["targets"][0]["laws"] if law["operation"] in ("spec", "match")]
    assert min(law["cases"] for law in laws) >= 5


def test_normalising_invalidates_replica_groups_until_0_20_14(tmp_path):
    report = fitlaws(tmp_path, "check", "dstack@0.20.12", "dstack@0.20.14", "--op", "spec", *FEW)
    [finding] = [it for it in report["findings"] if it["law"] == "spec.stays-valid"]
    assert (finding["target"], finding["case"]["spec"]) == ("dstack@0.20.12", {"groups": [{}]})
    assert "Top-level `resources` is not allowed" in finding["detail"]
    [fixed] = [law for law in report["targets"][1]["laws"] if law["name"] == "spec.stays-valid"]
    assert fixed["status"] == "passed"


def test_a_service_stored_by_0_20_9_does_not_load_in_0_20_12(tmp_path):
    [finding] = fitlaws(tmp_path, "upgrade", "dstack@0.20.9", "dstack@0.20.12", *FEW)["findings"]
    assert (finding["law"], finding["case"]["spec"]) == ("upgrade.still-loads", {"groups": [{}]})


def test_a_corpus_of_0_20_9_loads_in_0_20_14(tmp_path):
    record = [sys.executable, "-m", "fitlaws", "corpus", "dstack@0.20.9", "corpus", "--cases", "100"]
    subprocess.run(record, cwd=tmp_path, check=True)
    assert '"groups": [{' in (tmp_path / "corpus" / "dstack-0.20.9.json").read_text()
    report = fitlaws(tmp_path, "upgrade", "corpus", "dstack@0.20.14")
    assert (report["status"], report["checked"]) == (0, 100)


def test_each_fault_shows_without_fitlaws():
    launch = TARGET.prepare(None, print)
    scripts = sorted(REPRODUCERS.glob("[a-z]*.py"))
    assert {script.stem.replace("_", "-") for script in scripts} == FAULTS
    environment = {**os.environ, **launch.env, "PYTHONDONTWRITEBYTECODE": "1"}
    command = [launch.argv[0], "-c", RUN_EACH, *scripts]
    output = subprocess.check_output(command, cwd=REPRODUCERS, env=environment, text=True)
    assert [line.partition(":")[0] for line in output.splitlines()] == ["REPRODUCED"] * len(scripts)
