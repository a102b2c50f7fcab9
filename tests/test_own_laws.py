"""Laws that users add. A law stays registered for the life of a process, so each run here has its own."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

FEW = '''
import fitlaws

@fitlaws.law("history.few-run")
def few_run(case, answer):
    """At most one
    task runs."""
    assert len(answer[-1]["running"]) < 2, "two tasks run"
'''
SUITE = "import fitlaws\ntest_laws = fitlaws.suite({!r}, operations={!r}, cases=20)\n"
COUNTS = "from fitlaws_models import has_resource\n"
SETTING = "[tool.fitlaws]\nseed = 0\ncases = 60\n"
FIT = {"op": "has_resource", "want": {"gpu": 1}, "available": {"gpu": 1}}


def law(body="pass", name="has_resource.mine", when=None):
    return f"import fitlaws, sys\n@fitlaws.law({name!r}, when={when})\ndef check(case, answer):\n    {body}\n"


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.delenv("FITLAWS_REDIS", raising=False)
    project("pyproject.toml", SETTING)
    project("counts.py", COUNTS)

    def start(line):
        done = subprocess.run([sys.executable, "-B", "-m", *line.split()], capture_output=True, text=True)
        done.text = done.stdout + done.stderr
        return done

    return start


@pytest.fixture
def listed(project, run):
    """Writes a file of laws, and lists it in the settings."""

    def write(text):
        project("tests/test_laws.py", text)
        project("pyproject.toml", SETTING + 'laws = ["tests/test_laws.py"]')

    return write


def test_a_law_is_listed_shrunk_replayed_exported_and_baselined(run, listed, project):
    listed(FEW)
    assert "At most one task runs." in run("fitlaws laws few-run").stdout
    check = "fitlaws check reference --op history"
    assert run(f"{check} --json out.json --html out.html --junit out.xml").returncode == 1
    (finding,) = json.loads(Path("out.json").read_text())["findings"]
    assert [it["event"] for it in finding["case"]["events"]].count("submit") == 2
    assert (finding["detail"], finding["step"], finding["diagnosis"]) == ("two tasks run", 2, None)
    assert run(finding["replay"]).returncode == 1
    project("test_exported.py", run("fitlaws export pytest out.json").stdout)
    assert "two tasks run" in run("pytest test_exported.py").stdout
    assert run(f"{check} --update-baseline").returncode == 0
    assert run(f"{check} --seed 1").returncode == 0

    project("pyproject.toml", SETTING)
    baseline = Path("fitlaws-baseline.json").read_text()
    for line in (f"{check} --update-baseline", "fitlaws export markdown out.json", "pytest test_exported.py"):
        done = run(line)
        assert done.returncode == (2 if line.startswith("fitlaws") else 1)
        assert "`laws` in [tool.fitlaws]" in done.text
    assert Path("fitlaws-baseline.json").read_text() == baseline


def test_fuzz_workers_have_the_law_and_its_finding_outlives_it(run, listed, project):
    listed(law("return not answer"))
    fuzz = "fitlaws fuzz counts: --workers 1 --for 1s"
    assert "FAIL has_resource.mine" in run(fuzz).stdout
    project("pyproject.toml", SETTING)
    for line in (fuzz, "fitlaws report --html out.html --junit out.xml"):
        done = run(line)
        assert (done.returncode, "FAIL has_resource.mine" in done.stdout) == (1, True), done.text
        assert "`laws` in [tool.fitlaws]" in done.stdout


def test_a_law_gets_copies_and_when_chooses_its_cases(run, listed):
    listed(law("case.clear(); return answer", when="lambda case, answer: case.clear() or answer"))
    assert run("fitlaws check counts: --json out.json").returncode == 0
    laws = {it["name"]: it["cases"] for it in json.loads(Path("out.json").read_text())["targets"][0]["laws"]}
    assert 0 < laws["has_resource.mine"] < laws["has_resource.agrees"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (law("return 0"), "has_resource.mine returned 0"),
        (law("case['absent']"), "has_resource.mine raised KeyError"),
        (law("sys.exit(0)"), "has_resource.mine raised SystemExit"),
        (law(when="lambda case, answer: 1 / 0"), "has_resource.mine raised ZeroDivisionError"),
        (law("yield"), "has_resource.mine needs a plain function"),
        (law().replace("def ", "async def "), "has_resource.mine needs a plain function"),
        (law(name="histroy.mine"), "histroy.mine has the unknown operation 'histroy'; did you mean"),
        (law(name="has_resource.agrees"), "has_resource.agrees has a name that is taken"),
        (law() * 2, "has_resource.mine has a name that is taken"),
        (
            "import fitlaws\nfor n in 1, 2: fitlaws.law('enforce.mine')(lambda case, answer, n=n: True)",
            "enforce.mine has a name that is taken",
        ),
        (law(when="lambda case, answer: False"), "has_resource.mine never ran: no case put it to the test"),
        (law(name="history.mine"), "history.mine never ran: the adapter has no history"),
    ],
    ids=lambda text: "" if "\n" in text else text,
)
def test_a_law_that_cannot_judge_is_an_error(run, listed, text, message):
    listed(text)
    done = run("fitlaws check counts:")
    assert (done.returncode, message in done.text, "Traceback" in done.text) == (2, True, False), done.text


def test_python_without_asserts_is_refused(run, listed, monkeypatch):
    listed(law())
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    done = run("fitlaws check counts:")
    assert (done.returncode, "has_resource.mine cannot be checked" in done.stderr) == (2, True)


@pytest.mark.parametrize("text", [law(name="history.mine"), law("1 / 0")], ids=["never runs", "raises"])
def test_fuzz_has_no_verdict_without_the_law(run, listed, text):
    listed(text)
    for line in ("fitlaws fuzz counts: --workers 1 --for 1s", "fitlaws report"):
        done = run(line)
        assert (done.returncode, bool(re.search(r"\.mine (never ran|raised)", done.text))) == (2, True)


def test_a_replay_or_a_run_of_other_operations_needs_no_law(run, listed, project):
    listed(law(name="history.mine"))
    project("case.json", FIT)
    assert run("fitlaws check counts: --op has_resource").returncode == 0
    assert run("fitlaws replay case.json counts:").returncode == 0


def test_a_law_in_the_adapters_own_process_must_be_listed(run, project):
    project("mine.py", COUNTS + law())
    line = "fitlaws check mine.py: --against counts.py:"
    done = run(line)
    assert (done.returncode, "has_resource.mine never ran: only the adapter's" in done.text) == (2, True)
    project("pyproject.toml", SETTING + 'laws = ["mine"]')
    assert run(line).returncode == 0


def test_an_entry_point_brings_its_laws(run, project):
    project("theirs.py", law("return False") + law(name="spec.theirs"))
    project("theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 1\n")
    project("theirs-1.dist-info/entry_points.txt", "[fitlaws.laws]\ntheirs = theirs\n")
    assert "FAIL has_resource.mine" in run("fitlaws check counts: --op has_resource").stdout
    project("test_it.py", SUITE.format("counts:", ["has_resource"]))
    assert "1 failed, 8 passed" in run("pytest").stdout


def test_laws_from_anywhere_get_one_test_in_an_earlier_suite(run, listed, project):
    listed(law(name="has_resource.listed"))
    project("conftest.py", law(name="has_resource.shared"))
    project("test_a.py", SUITE.format("counts:", ["has_resource"]))
    project("test_z.py", law("assert not answer, 'it fits'", "has_resource.late"))
    done = run("pytest -n 1")
    assert "1 failed, 10 passed" in done.stdout
    assert "FAILED test_a.py::test_laws::has_resource.late" in done.stdout
    assert "→ it fits\n" in done.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (law(), "has_resource.mine never ran: no fitlaws.suite"),
        (law() + SUITE.format("reference", ["enforce"]), "has_resource.mine never ran: no fitlaws.suite"),
        (law(name="spec.mine") + SUITE.format("counts:", None), "spec.mine never ran: the adapter has no"),
        (
            law(when="lambda *_: False") + SUITE.format("counts:", None),
            "has_resource.mine never ran: no case",
        ),
    ],
    ids=["no suite", "another operation", "unsupported", "untested"],
)
def test_under_pytest_a_law_that_never_runs_fails_alone(run, project, text, message):
    project("test_it.py", text)
    done = run("pytest test_it.py")
    assert (done.returncode, message in done.stdout, " 1 failed" in done.stdout) == (1, True, True), done.text


def test_under_pytest_a_law_that_skips_is_an_error(run, project):
    project(
        "test_it.py", "import pytest\n" + law("pytest.skip()") + SUITE.format("counts:", ["has_resource"])
    )
    done = run("pytest -k mine")
    assert (done.returncode, "has_resource.mine raised Skipped" in done.stdout) == (1, True)
    assert "Flaky" not in done.stdout


def test_a_law_of_conftest_spares_a_run_of_other_files(run, project):
    project("conftest.py", law())
    project("test_unit.py", "def test_it(): assert True")
    assert [run(line).returncode for line in ("pytest test_unit.py", "pytest .", "pytest")] == [0, 1, 1]


def test_a_law_registered_after_collection_is_an_error(run, project):
    project("late.py", law("return False"))
    project("test_it.py", "def test_it(): import late\n" + SUITE.format("counts:", ["has_resource"]))
    assert "has_resource.mine has no test" in run("pytest").stdout


def test_a_state_machine_judges_by_the_law_too(root, run, project):
    machine = (root / "docs/pytest.md").read_text().split("```python\n")[-1].partition("```")[0]
    project("test_it.py", FEW + machine)
    done = run("pytest -k Machine --hypothesis-seed 0")
    assert ("FAIL history.few-run" in done.stdout, "Flaky" in done.stdout) == (True, False), done.text


def test_the_example_in_the_docs(root, run, project):
    page = (root / "docs/own-laws.md").read_text()
    for name, text in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        project(name, text)
    assert "FAILED tests/test_laws.py::test_laws::history.two-per" in run("pytest --fitlaws-cases 50").stdout
    command, *expected = page.partition("```console\n$ ")[2].partition("```")[0].splitlines()
    done = run(command)
    assert done.returncode == 1
    assert set(expected) <= set(done.stdout.splitlines()), done.stdout
