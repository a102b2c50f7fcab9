import subprocess
import sys
from pathlib import Path

import pytest

FLIPS = {
    "python": ("fitlaws_adapter.py", "amount > count", "amount < count"),
    "go": ("fitlaws-adapter/main.go", "Int64() > have", "Int64() < have"),
}


def run(*argv):
    return subprocess.run(argv, capture_output=True, text=True)


@pytest.mark.parametrize("language", ["python", pytest.param("go", marks=pytest.mark.system)])
def test_the_scaffold_passes_until_its_comparison_is_flipped(command, language):
    assert command("init", "--language", language).status == 0
    tests = run(sys.executable, "-B", "-m", "pytest", "--fitlaws-seed", "0")
    assert (tests.returncode, "15 passed" in tests.stdout) == (0, True), tests.stdout
    if language == "go":
        assert run("gofmt", "-l", ".").stdout == ""
        assert run("go", "-C", "fitlaws-adapter", "vet", ".").returncode == 0
    name, old, new = FLIPS[language]
    Path(name).write_text(Path(name).read_text().replace(old, new))
    check = run(sys.executable, "-m", "fitlaws", "check", "--seed", "0")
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
    assert 'fitlaws fuzz "cmd:go -C fitlaws-adapter run ." --for 5h' in workflow
    assert all(word in workflow for word in ("push:", "cron:", "cache/restore", "cache/save", "setup-go"))
