"""What c5f9ac6 wrote, and what its docs call public, goes on working. Never regenerate this data."""

import inspect
import json
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "data/released"


@pytest.fixture
def released(project):
    """Copies one of its folders into the working folder."""
    return lambda folder, to=".": shutil.copytree(RELEASED / folder, to, dirs_exist_ok=True)


def run(line):
    return subprocess.run([sys.executable, "-B", "-m", *line.split()], capture_output=True, text=True)


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("language", "fault"),
    [
        ("python", ("fitlaws_adapter.py", "amount > count", "amount < count")),
        pytest.param(
            "go", ("fitlaws-adapter/main.go", "Int64() > have", "Int64() < have"), marks=pytest.mark.system
        ),
    ],
)
def test_a_scaffold_passes_until_its_adapter_has_a_fault(released, language, fault):
    released(language)
    lines = [
        "fitlaws check --seed 0 --cases 50",
        "pytest test_fitlaws.py --fitlaws-seed 0 --fitlaws-cases 50",
    ]
    assert [run(line).returncode for line in lines] == [0, 0]
    edit(*fault)
    for done in map(run, lines):
        assert (done.returncode, "comparison were inverted" in done.stdout) == (1, True), done.stdout


def test_an_exported_test_fails_only_with_its_fault(released):
    released("python")
    assert "1 passed" in run("pytest test_exported.py").stdout
    edit("fitlaws_adapter.py", "amount > count", "amount >= count")
    assert "FAIL has_resource.agrees" in run("pytest test_exported.py").stdout


def test_a_baseline_excuses_its_fault_and_goes_stale_without_it(released):
    released("python")
    released("known")
    lines = [
        "fitlaws check --seed 1 --cases 200",
        "pytest test_fitlaws.py --fitlaws-seed 1 --fitlaws-cases 200",
    ]
    for done in map(run, lines):
        assert (done.returncode, "STALE" in done.stdout) == (1, True), done.stdout
    edit("fitlaws_adapter.py", "amount > count", "amount >= count")
    check, tests = map(run, lines)
    assert (check.returncode, "1 known" in check.stdout) == (0, True), check.stdout
    assert (tests.returncode, "xfailed" in tests.stdout) == (0, True), tests.stdout


def test_a_corpus_of_specs_loads(command, project):
    corpus = shutil.copy(RELEASED / "corpus.json", ".")
    done = command("upgrade", corpus, "reference", "--json", "report.json")
    assert (done.status, done.report["checked"]) == (0, 12)
    project("test_it.py", "import fitlaws\ntest_upgrade = fitlaws.upgrade_suite('corpus.json', 'reference')")
    assert run("pytest").returncode == 0


def test_fuzz_resumes_a_folder(released, command, monkeypatch):
    monkeypatch.delenv("FITLAWS_REDIS", raising=False)
    released("state", ".fitlaws")
    before = json.loads((RELEASED / "night.json").read_text())
    done = run("fitlaws fuzz mutant:one-too-many --op has_resource --workers 1 --for 1s")
    assert (done.returncode, "Resuming after 6,511 cases, with 1 finding." in done.stderr) == (1, True)
    after = command("report", "--json", "report.json").report
    assert [it["id"] for it in after["findings"]] == [it["id"] for it in before["findings"]]
    assert (after["targets"][0]["runs"], after["checked"] > before["checked"]) == (2, True)


def arguments(function):
    """As names.txt has them: * marks a keyword-only argument, and = one with a default."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # An exception with the built-in constructor.
        return []
    return [
        "*" * (it.kind is it.KEYWORD_ONLY) + it.name + "=" * (it.default is not it.empty) for it in parameters
    ]


def test_every_public_name_takes_the_same_arguments():
    lines = (RELEASED / "names.txt").read_text().splitlines()
    assert len(lines) > 60
    for name, *old in map(str.split, lines):
        new = arguments(pkgutil.resolve_name(name))
        positional = [it for it in old if not it.startswith("*")]
        assert (new[: len(positional)], set(old) - set(new)) == (positional, set()), name
        assert all(it.endswith("=") for it in set(new) - set(old)), name
