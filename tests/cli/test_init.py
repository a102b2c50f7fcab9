import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from uv import find_uv_bin

FLIPS = {
    "python": ("fitlaws_adapter.py", "amount > free", "amount < free"),
    "go": ("fitlaws-adapter/main.go", "amount > free", "amount < free"),
}


def run(*argv):
    return subprocess.run(argv, capture_output=True, text=True)


@pytest.mark.parametrize("language", ["python", pytest.param("go", marks=pytest.mark.system)])
def test_the_scaffold_passes_until_its_comparison_is_flipped(command, project, language):
    project("go.work", "go 1.22\nuse ./other\n")
    project("other/go.mod", "module other\ngo 1.22\n")
    assert command("init", "--language", language).status == 0
    tests = run(sys.executable, "-B", "-m", "pytest", "--fitlaws-seed", "0", "--fitlaws-cases", "300")
    assert (tests.returncode, "15 passed" in tests.stdout) == (0, True), tests.stdout
    if language == "go":
        assert run("gofmt", "-l", ".").stdout == ""
        assert run("env", "GOWORK=off", "go", "-C", "fitlaws-adapter", "vet", ".").returncode == 0
    name, old, new = FLIPS[language]
    Path(name).write_text(Path(name).read_text().replace(old, new))
    check = run(sys.executable, "-m", "fitlaws", "check", "--seed", "0", "--cases", "300")
    assert check.returncode == 1
    assert check.stdout.count("\nFAIL ") == 1, check.stdout
    assert "Behaves as if the discrete comparison were inverted" in check.stdout


def test_nothing_is_overwritten(command, project):
    mine = {"pyproject.toml": "[project]\n", "test_fitlaws.py": "# mine\n"}
    for name, text in mine.items():
        project(name, text)
    out = command("init").out
    assert {name: Path(name).read_text() for name in mine} == mine
    assert "[tool.fitlaws]" in out
    assert Path("fitlaws_adapter.py").exists()


def test_the_workflow_checks_each_push_and_fuzzes_each_night(command, project):
    project("system/go.mod", "module system\n")
    command("init", "system", "--source", 'vendor/"fit laws"')
    workflow = Path("system/.github/workflows/fitlaws.yml").read_text()
    assert 'FITLAWS_SOURCE: "vendor/\\"fit laws\\""' in workflow
    assert 'fitlaws fuzz "cmd:env GOWORK=off go -C fitlaws-adapter run -mod=mod ." --for 30m' in workflow
    assert all(word in workflow for word in ("push:", "cron:", "cache/restore", "cache/save", "setup-go"))
    (limit,) = re.findall(r"timeout-minutes: (\d+)", workflow)
    assert 31 * int(limit) < 2000


def test_a_workspaces_modules_can_be_imported(command, project):
    project("go.work", 'go 1.22\nuse (\n\t.\n\t"./a" // ./b\n)\nuse c\n')
    for folder in ".abc":
        project(f"{folder}/go.mod", f"// A module.\nmodule example.com/{folder.strip('.') or 'root'}\n")
    command("init")
    lines = Path("fitlaws-adapter/go.mod").read_text().splitlines()
    assert "module example.com/root/fitlaws-adapter" in lines
    assert [line.removeprefix("replace example.com/") for line in lines if "example.com" in line][1:] == [
        "root => ..",
        "a => ../a",
        "c => ../c",
    ]


# The user's own code, with a fault that main has too, and the edit that makes the scaffold's adapter call it.
PROJECTS = {
    "python": (
        {
            "src/mine/__init__.py": "def exceeds(amount, free):\n"
            "    return amount > free or amount == free == 1\n",
            "pyproject.toml": '[project]\nname = "mine"\nversion = "1"\n',
        },
        {
            "amount > free.get(kind, 0)": "exceeds(amount, free.get(kind, 0))",
            "Counts =": "from mine import exceeds\nCounts =",
        },
    ),
    "go": (
        {
            "core/fit.go": "package core\nfunc Exceeds(amount, free int64) bool {\n"
            " return amount > free || amount == 1 && free == 1 }\n",
            "core/go.mod": "module example.com/core\ngo 1.23\n",
            "go.work": "go 1.23\nuse ./core\n",
        },
        {
            "amount > free[kind]": "core.Exceeds(amount, free[kind])",
            '"slices"': '"slices"\n"example.com/core"',
        },
    ),
}


def block(workflow, after, key):
    """The script that is the value of the first `key` after a text."""
    found = re.search(rf"{after}.*?^( +){key}: \|\n((?:\1 [^\n]*\n)+)", workflow, re.DOTALL | re.MULTILINE)
    return textwrap.dedent(found[2])


@pytest.mark.system
@pytest.mark.parametrize("language", PROJECTS)
def test_the_workflow_gates_a_pull_request(command, project, root, tmp_path, monkeypatch, language):
    """Its own scripts run, with real environments. uv plays pip, which would take minutes."""
    files, calls = PROJECTS[language]
    for name, text in files.items():
        project(f"repo/{name}", text)
    project("bin/pip", f'#!/bin/sh\nexec "{find_uv_bin()}" pip "$@" --quiet\n').chmod(0o755)
    project("bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@" --without-pip\n').chmod(0o755)
    assert run("bin/python", "-m", "venv", "head").returncode == 0
    monkeypatch.chdir("repo")
    command("init")
    adapter = Path(FLIPS[language][0])
    for old, new in calls.items():
        adapter.write_text(adapter.read_text().replace(old, new))
    settings = Path("pyproject.toml").read_text()
    Path("pyproject.toml").write_text(
        settings + "[tool.fitlaws]\n" * (language == "python") + "cases = 100\nseed = 0\n"
    )
    workflow = Path(".github/workflows/fitlaws.yml").read_text()
    for name, value in {
        "PATH": f"{tmp_path}/bin:{tmp_path}/head/bin:{os.environ['PATH']}",
        "VIRTUAL_ENV": f"{tmp_path}/head",
        "PYTHONPATH": "",
        "FITLAWS_SOURCE": str(root),
        "INSTALL": block(workflow, "env:", "INSTALL"),
    }.items():
        monkeypatch.setenv(name, value)

    def commit():
        git = ("git", "-c", "user.name=a", "-c", "user.email=a@example.com")
        assert run(*git, "add", *files, adapter.parts[0]).returncode == 0
        assert run(*git, "commit", "--allow-empty", "-m", "change").returncode == 0

    def pull_request(name):
        commit()
        monkeypatch.setenv("RUNNER_TEMP", str(tmp_path / name))
        return run("bash", "-ec", 'bash -ec "$INSTALL"\n' + block(workflow, "its base does not", "run"))

    run("git", "init")
    commit()
    harmless = pull_request("first run")
    assert (harmless.returncode, "KNOWN" in harmless.stdout) == (0, True), harmless.stdout + harmless.stderr
    source = Path(next(iter(files)))
    source.write_text(source.read_text().replace("amount > free", "amount-1 > free"))
    harmful = pull_request("second run")
    assert (harmful.returncode, "FAIL" in harmful.stdout) == (1, True), harmful.stdout + harmful.stderr
