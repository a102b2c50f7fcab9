import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fitlaws.core.registry import LAWS, MUTANTS

QUICK = ("--op", "has_resource", "--cases", 200, "--json", "report.json")


def test_demo(command):
    run = command("demo")
    assert run.status == 0
    assert "the discrete comparison were inverted" in run.out
    assert "the `!` before the resource check were missing" in run.out
    assert list(Path().iterdir()) == []


def test_the_reference_passes_every_law_it_is_put_to(command):
    run = command("check", "reference", "--cases", 400, "--seed", 0, "--json", "report.json")
    assert run.status == 0
    assert {law["status"] for law in run.report["targets"][0]["laws"]} == {"passed"}


def test_a_finding_has_the_contract_s_fields_and_its_command_replays_it(command):
    run = command("check", "mutant:strict-comparison", *QUICK)
    (finding,) = run.report["findings"]
    assert (run.status, run.report["checked"]) == (1, 200)
    assert finding["law"] == "has_resource.agrees"
    assert finding["case"] == {"op": "has_resource", "want": {"gpu": 1}, "available": {"gpu": 1}}
    assert finding["observed"] is False
    assert finding["diagnosis"].startswith("Behaves as if an exact fit were refused")
    again = command(*shlex.split(finding["replay"])[1:])
    assert (again.status, "exact fit" in again.out) == (1, True)


def test_a_seed_repeats_a_run(command):
    def run(*seed):
        report = command("check", "mutant:wraps-at-32-bits", "--no-saved", *QUICK, *seed).report
        return report["seed"], report["findings"], report["targets"][0]["operations"]

    first = run()
    assert run("--seed", first[0]) == first
    assert run("--seed", first[0] + 1)[2] != first[2]


def test_saved_failures_run_first(command, project):
    rare = ("check", "mutant:ids-matched-by-prefix", "--op", "has_resource", "--seed", 0)
    assert command(*rare, "--cases", 1).status == 0
    assert command(*rare).status == 1
    project(".fitlaws/cases/torn.json", '{"op": "has_')
    run = command(*rare, "--cases", 1)
    assert (run.status, "torn.json" in run.out) == (1, True)
    assert command(*rare, "--cases", 1, "--no-saved").status == 0


def test_a_failing_history_is_a_table_that_marks_its_step(command):
    out = command(
        "check", "mutant:restart-forgets-claims", "--op", "history", "--cases", 200, "--seed", 0
    ).out
    table = [line.split() for line in out[out.index("  #  event") :].splitlines()[1:5]]
    assert sorted(row[1] for row in table) == ["node", "restart", "submit", "submit"]
    assert [row[-2:] == ["broke", "here"] for row in table] == [False, False, False, True]


def test_junit_and_the_worst_status_of_several_targets(command):
    run = command(
        "check", "reference", "mutant:one-too-many", "cmd:false", *QUICK, "--junit", "out/junit.xml"
    )
    right, wrong, broken = ElementTree.parse("out/junit.xml").getroot()
    assert run.status == 2
    assert (right.get("failures"), broken.get("errors")) == ("0", "1")
    assert right.find("testcase[@name='enforce.survivors-fit']/skipped") is not None
    assert "gpu 2 > 1" in wrong.find("testcase[@name='has_resource.agrees']/failure").text


def test_settings_and_the_options_that_override_them(command, project):
    project("pyproject.toml", '[tool.fitlaws]\ntargets = ["reference"]\nseed = 7\ncases = 5')
    report = command("check", "--op", "enforce", "--json", "report.json").report
    assert (report["seed"], report["checked"]) == (7, 5)
    report = command("check", "--seed", 0, *QUICK).report
    assert (report["seed"], report["checked"]) == (0, 200)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sead = 1", "did you mean 'seed'?"),
        ("cases = 1.5", "tool.fitlaws.cases"),
        ("seed =", "not valid TOML"),
    ],
)
def test_a_wrong_setting(command, project, setting, message):
    project("pyproject.toml", f"[tool.fitlaws]\n{setting}")
    run = command("check", "reference")
    assert (run.status, message in run.err, "pyproject.toml" in run.err) == (2, True, True)


@pytest.mark.parametrize(
    "arguments", [["check"], ["chekc"], ["check", "reference", "--cases", "0"], ["laws", "zz"]]
)
def test_wrong_usage(command, arguments):
    assert command(*arguments).status == 2


def test_a_case_outside_the_dialect_is_unchecked_and_not_passed(command, project):
    project("counts.py", "from fitlaws_models import has_resource")
    project("case.json", {"op": "has_resource", "want": {"cpu": 0.5}, "available": {"cpu": 1}})
    run = command("replay", "case.json", "reference", "counts.py:")
    assert run.status == 2
    assert "UNCHECKED counts.py:: the dialect does not allow fractions" in run.out
    assert [line.split()[:2] for line in run.out.splitlines()[-2:]] == [
        ["reference", "passed"],
        ["counts.py:", "unchecked"],
    ]


def test_listings(command):
    assert [line.split()[0] for line in command("laws").out.splitlines()] == list(LAWS)
    assert "Example: On gpu=5" in command("laws", "enforce.keeps").out
    assert len(command("mutants").out.splitlines()) == len(MUTANTS)
    assert "2/2" in command("mutants", "release-lost", "--score", "--seeds", 2).out
    assert "swarmkit" in command("targets").out
    assert "Known faults:" in command("targets", "swarmkit").out


def test_help_imports_no_engine():
    code = "import sys\nfrom fitlaws.cli import main\ntry: main(['--help'])\nfinally: print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"hypothesis", "fitlaws.domains", "rich", "_pytest"}.isdisjoint(loaded)


def test_a_closed_pipe_costs_neither_the_report_nor_the_status(project):
    argv = [sys.executable, "-m", "fitlaws", "check", "mutant:one-too-many", *map(str, QUICK)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (process.returncode, Path("report.json").exists()) == (1, True)
