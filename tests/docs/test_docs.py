"""The docs' commands and examples run, their links lead somewhere, and their tables are current."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from fitlaws.core.dialect import CHOICES
from fitlaws.core.registry import OPERATIONS
from fitlaws.formats.baseline.file import load_baseline

BLOCK = re.compile(r"^```(\w+)(?: (file|append)=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["tutorial.md", "development.md"])
def test_a_page_does_as_it_says(root, tmp_path, page):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    (tmp_path / "pyproject.toml").write_text("[tool.fitlaws]\nseed = 0\ncases = 300\n")
    blocks = BLOCK.findall((root / "docs" / page).read_text())
    assert len(blocks) > 4
    for language, how, name, text in blocks:
        if how:
            with (tmp_path / name).open("w" if how == "file" else "a") as file:
                file.write(f"\n{text}")
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if language == "console" else ():
            line, *expected = step.splitlines()
            run = subprocess.run(line, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True)
            assert run.returncode == ("FAIL" in step), run.stdout + run.stderr
            for each in expected:
                pattern = ".*".join(map(re.escape, each.split("…")))
                assert re.search(f"^{pattern}$", run.stdout, re.MULTILINE), (each, run.stdout)


def test_the_examples_on_the_pytest_page(root, pytester):
    blocks = [text for language, _, _, text in BLOCK.findall((root / "docs/pytest.md").read_text())]
    pytester.makepyfile(**{f"test_{index}": text for index, text in enumerate(blocks)})
    result = pytester.runpytest_subprocess("-k", "not test_laws or has_resource", "--hypothesis-seed", "0")
    assert (result.ret, result.parseoutcomes()["passed"]) == (0, 9)


def test_the_table_of_laws_is_current(root):
    page = runpy.run_path(str(root / "scripts/write_laws.py"))["page"]()
    assert (root / "docs/laws.md").read_text() == page, "run scripts/write_laws.py"


def test_the_reference_is_current(root):
    page = runpy.run_path(str(root / "scripts/write_reference.py"))["page"]()
    assert (root / "docs/reference.md").read_text() == page, "run scripts/write_reference.py"


def test_every_choice_of_a_dialect_is_documented(root):
    page = "".join((root / f"docs/{it}.md").read_text() for it in ("dialects", "features", "disturbances"))
    assert OPERATIONS  # Loading them registers the choices.
    assert [name for name in CHOICES if f"| `{name}` |" not in page] == []


def test_links(root):
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [root / "README.md", root / "examples/README.md", *root.glob("docs/**/*.md")]:
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
    assert broken == []


def test_the_findings_page_sorts_every_known_fault_and_marks_the_extreme_ones(root):
    page = (root / "docs/findings.md").read_text().partition("## Ray, earlier releases")[0]
    marked = set(re.findall(r"### (.*)\n\n\*Only extreme", page))
    listed = set(re.findall(r"\]\(#(.*?)\)", page.partition("## SwarmKit")[0]))
    entries = [
        it for path in root.glob("conformance/fitlaws/targets/*/baseline.json") for it in load_baseline(path)
    ]
    assert {it.id for it in entries if it.case.extreme} == marked
    assert {it.id for it in entries if not it.case.extreme} == listed
