"""`fitlaws export`, and the assertion that its tests make."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import fitlaws
from fitlaws.core.registry import LAWS
from fitlaws.errors import InputError

ADAPTER = """
class Mine:
    dialect = {"fractions": 18, "named": False}

    def has_resource(self, want, available):
        return all(amount < available.get(kind, 0) or not amount for kind, amount in want.items())
"""
CASE = {"op": "has_resource", "want": {"gpu": 1}, "available": {"gpu": 5}}
FAULTY = "mutant:inverted-comparison"


def functions_in(source):
    namespace = {}
    exec(source, namespace)
    return [test for name, test in namespace.items() if name.startswith("test_")]


def test_an_exported_test_fails_until_the_fault_is_fixed(project, command):
    project("mine.py", ADAPTER)
    command("check", "mine.py:Mine", "--cases", 100, "--seed", 1, "--update-baseline", "--json", "found.json")
    project("test_found.py", command("export", "pytest", "found.json").out)

    def run():
        arguments = [sys.executable, "-B", "-m", "pytest", "-q", "test_found.py"]
        return subprocess.run(arguments, capture_output=True, text=True)

    before = run()
    assert (before.returncode, "FAIL has_resource.agrees" in before.stdout) == (1, True)
    project("mine.py", ADAPTER.replace("amount < available", "amount <= available"))
    after = run()
    assert (after.returncode, "1 passed" in after.stdout) == (0, True)


def test_an_exported_case_keeps_every_digit(project, command):
    project("mine.py", ADAPTER)
    amount = "0.100000000000000001"
    project("case.json", f'{{"op":"has_resource","want":{{"a":{amount}}},"available":{{"a":{amount}}}}}')
    (test,) = functions_in(command("export", "pytest", "case.json", "--target", "mine.py:Mine").out)
    with pytest.raises(AssertionError, match=amount):
        test()


def test_the_markdown_holds_a_case_and_a_command_that_reproduce_the_finding(project, command):
    text = command("export", "markdown", project("mine.json", CASE), "--target", FAULTY).out
    assert text.startswith(f"## `{FAULTY}` breaks `has_resource.agrees`")
    blocks = [(it.info, it.content) for it in MarkdownIt().parse(text) if it.type == "fence"]
    assert [language for language, _ in blocks] == ["text", "text", "json", "sh", "json", "json"]
    assert "comparison were inverted" in blocks[1][1]
    project("case.json", blocks[2][1])
    done = command(*shlex.split(blocks[3][1])[1:], "--json", "report.json")
    assert (done.status, done.report["findings"][0]["case"]) == (1, CASE)


def test_no_laws_meaning_is_taken_for_markup():
    for law in LAWS.values():
        (inline,) = MarkdownIt().parseInline(law.meaning)
        assert {token.type for token in inline.children} <= {"text", "code_inline"}, law.name


def test_from_the_cases_that_a_check_saved(project, command):
    done = command(
        "check", FAULTY, "--op", "has_resource", "--cases", 50, "--seed", 1, "--json", "report.json"
    )
    (finding,) = done.report["findings"]
    assert "name a --target on which to judge its 1 saved case" in command("export", "pytest").err
    project("pyproject.toml", f'[tool.fitlaws]\ntargets = ["{FAULTY}"]')
    assert f"def test_has_resource_agrees_{finding['id']}():" in command("export", "pytest").out
    fixed = command("export", "pytest", "--target", "reference")
    assert (fixed.status, fixed.out, "there is no finding" in fixed.err) == (2, "", True)


def test_from_a_fuzz_run(command):
    for _ in range(20):  # A busy machine may need more than one run.
        if command("fuzz", FAULTY, "--for", "2s", "--workers", 1, "--op", "has_resource").status == 1:
            break
    (test,) = functions_in(command("export", "pytest").out)
    with pytest.raises(AssertionError, match="comparison were inverted"):
        test()
    command("report", "--html", "report.html")
    assert 'id="progress"' in Path("report.html").read_text("utf-8")


def test_choosing_among_a_reports_findings(project, command):
    finding = {"law": "has_resource.agrees", "case": CASE, "target": "a"}
    findings = [finding | {"id": "x"}, finding | {"id": "x", "target": "b", "flaky": {"failed": 1, "of": 20}}]
    project("all.json", {"format": 1, "findings": findings, "known": [finding | {"id": "old"}]})

    def exported(*options):
        source = command("export", "pytest", "all.json", *options).out
        assert len(functions_in(source)) == source.count("def ")
        return re.findall(r"agrees_([a-z]+).*?assert_conforms\(case, (.*?)\)", source, re.DOTALL)

    assert exported() == [("x", "TARGET_1"), ("x", "TARGET_2, runs=20")]
    assert exported("--target", "a", "--known") == [("x", "TARGET"), ("old", "TARGET")]
    assert exported("--id", "old") == [("old", "TARGET")]
    assert "did you mean 'old'?" in command("export", "pytest", "all.json", "--id", "olde").err


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CASE, [], "holds cases, not findings; name a --target"),
        (CASE, ["--target", "reference"], "there is no finding to export"),
        (CASE, ["--target", "cmd:/no/such/program"], "cannot start"),
        ({"format": 2, "findings": []}, [], "format: expected 1"),
        ({"format": 1, "findings": [{"case": {"op": "x"}}]}, [], "findings[0].case: op: unknown value 'x'"),
    ],
)
def test_with_nothing_to_export_nothing_is_written(project, command, content, options, message):
    done = command("export", "markdown", project("source.json", content), *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_the_assertion_never_passes_a_case_that_was_not_judged(project):
    class Empty:
        def enforce(self, node, tasks):
            return []

    fitlaws.assert_conforms(CASE, "reference")
    with pytest.raises(AssertionError, match=r"UNCHECKED .*has no has_resource"):
        fitlaws.assert_conforms(CASE, Empty)
    with pytest.raises(fitlaws.AdapterError, match="cannot start"):
        fitlaws.assert_conforms(CASE, "cmd:/no/such/program")
    with pytest.raises(InputError, match="expected one JSON object, found 2"):
        fitlaws.assert_conforms(json.dumps(CASE) * 2, "reference")


def test_more_runs_catch_a_fault_that_shows_now_and_then(project):
    class Sometimes:
        asked = 0

        def has_resource(self, want, available):
            self.asked += (want, available) == (CASE["want"], CASE["available"])
            return self.asked < 10 and all(count <= available.get(kind, 0) for kind, count in want.items())

    fitlaws.assert_conforms(CASE, Sometimes)
    with pytest.raises(AssertionError, match=r"FAIL has_resource"):
        fitlaws.assert_conforms(CASE, Sometimes, runs=20)
