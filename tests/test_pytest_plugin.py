import re
import shutil
from xml.etree import ElementTree

import pytest

SUITE = "import fitlaws\ntest_laws = fitlaws.suite({target!r}, operations=['has_resource']{more})"


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.delenv("CI", raising=False)

    def start(target, *options, more=", cases=200"):
        pytester.makepyfile(test_mine=SUITE.format(target=target, more=more))
        return pytester.runpytest_subprocess(*options)

    return start


def test_one_test_for_each_law_in_parallel_and_in_junit(run, pytester):
    result = run("mutant:strict-comparison", "-n", "2", "--junitxml", "out.xml")
    result.assert_outcomes(passed=6, failed=2)
    tests = {test.get("name"): test for test in ElementTree.parse(pytester.path / "out.xml").iter("testcase")}
    assert "an exact fit were refused" in tests["has_resource.agrees"].find("failure").text
    assert len({it.get("value") for test in tests.values() for it in test.iter("property")}) == 1
    result.stdout.fnmatch_lines(["fitlaws: repeat this run with --fitlaws-seed *"])
    result.stdout.no_fnmatch_line("*pytest_items.py*")


def test_select_and_stop(run):
    run("mutant:strict-comparison", "-k", "agrees or equality", "-x").assert_outcomes(failed=1, deselected=6)


def test_a_target_on_the_command_line(pytester):
    pytester.makepyfile(counts="from fitlaws_models import has_resource")
    result = pytester.runpytest_subprocess("--fitlaws", "counts:", "--fitlaws-cases", "50", "-rs")
    assert result.parseoutcomes()["passed"] == 8
    result.stdout.fnmatch_lines(["SKIPPED*unsupported: the adapter has no enforce"])


def test_a_hypothesis_profile_scales_the_budget_and_fixes_the_seed(run, pytester):
    pytester.makeconftest(
        "from hypothesis import settings\nsettings.register_profile('few', max_examples=2, derandomize=True)"
    )
    pytester.makepyfile(
        counting="""
        import fitlaws_models
        def has_resource(want, available):
            open("calls", "a").write(".")
            return fitlaws_models.has_resource(want, available)
        """
    )
    result = run("counting:", "--hypothesis-profile", "few", more="")
    assert 40 <= len((pytester.path / "calls").read_text()) <= 40 * 7
    result.stdout.fnmatch_lines(["*--fitlaws-seed 0"])


def test_known_faults_are_expected_failures_and_stale_entries_fail(run, pytester):
    case = '{"op": "has_resource", "want": {"gpu": 1}, "available": {"gpu": 1}}'
    fields = '"id": "exact", "law": "has_resource.agrees", "behaves_as": ["strict-comparison"]'
    entry = f'{{{fields}, "case": {case}}}'
    pytester.makefile(".json", **{"fitlaws-baseline": f'{{"format": 1, "entries": [{entry}]}}'})
    run("mutant:strict-comparison").assert_outcomes(passed=6, xfailed=2)
    stale = run("reference")
    stale.assert_outcomes(passed=7, failed=1)
    stale.stdout.fnmatch_lines(["STALE exact*"])


@pytest.mark.parametrize(
    ("target", "message"), [("cmd:false", "exited with status 1"), ("refrence", "did you mean")]
)
def test_a_broken_target_fails_without_a_traceback(run, target, message):
    result = run(target)
    assert result.ret != 0
    assert message in result.stdout.str()
    assert not re.search(r"Traceback|fitlaws/\w+\.py", result.stdout.str())


def test_it_does_nothing_where_nobody_asks(pytester):
    pytester.makepyprojecttoml("[tool.fitlaws]\nmisspelt = 1")
    pytester.makepyfile("import sys\ndef test_it():\n    assert 'fitlaws.domains' not in sys.modules")
    result = pytester.runpytest_subprocess("-q")
    result.assert_outcomes(passed=1)
    assert "fitlaws" not in result.stdout.str()
    assert not (pytester.path / ".fitlaws").exists()


LOGGING = """
import os, time
import fitlaws_models

def has_resource(want, available):
    time.sleep(0.001)
    open("calls", "a").write(f"{os.getpid()}\\n")
    return fitlaws_models.has_resource(want, available) and want.get("gpu") != 2
"""


def test_workers_share_one_search_and_reach_the_serial_verdict(run, pytester):
    pytester.makepyfile(logs=LOGGING)
    results, callers = [], []
    for workers in ("0", "2"):
        run("logs:", "-n", workers, "--hypothesis-seed", "3", "--junitxml", "out.xml", more=", cases=600")
        tests = ElementTree.parse(pytester.path / "out.xml").iter("testcase")
        results.append({it.get("name"): [failure.text for failure in it.iter("failure")] for it in tests})
        callers.append((pytester.path / "calls").read_text().split())
        (pytester.path / "calls").unlink()
        shutil.rmtree(pytester.path / ".fitlaws")
    assert results[0]["has_resource.agrees"]
    assert results[1] == results[0]
    assert len(set(callers[1])) == 2
    assert len(callers[1]) < 1.2 * len(callers[0])
