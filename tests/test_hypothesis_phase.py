"""The phase of each search under pytest whose cases Hypothesis draws."""

import re
import shutil
import sys

import pytest

ADAPTER = """
import random
import fitlaws_models
from hypothesis import currently_in_test_context
luck = random.Random(0)

def has_resource(want, available):
    with open("calls", "a") as calls:
        print("drawn" if currently_in_test_context() else "seeded", want, available, file=calls)
    fits = fitlaws_models.has_resource(want, available)
    return {}
"""
SUITE = "import fitlaws\ntest_laws = fitlaws.suite('mine:', operations=['has_resource'], cases=30)\n"
PROFILES = """
from hypothesis import Phase, settings
settings.register_profile("few", max_examples=7)
settings.register_profile("reuse", phases=[Phase.reuse])
settings.register_profile("nothing", phases=[Phase.explicit])
settings.register_profile("fixed", derandomize=True)
"""
FAULT = "fits and len(want) < 2"


@pytest.fixture
def run(pytester, monkeypatch):
    for name in ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "__TOX_ENVIRONMENT_VARIABLE_ORIGINAL_CI"):
        monkeypatch.delenv(name, raising=False)  # There, Hypothesis has no database.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    pytester.makeconftest(PROFILES)
    pytester.makepyfile(test_mine=SUITE)

    def start(answer, *options):
        pytester.makepyfile(mine=ADAPTER.format(answer))
        calls = pytester.makefile("", calls="")
        shutil.rmtree(pytester.path / ".fitlaws", ignore_errors=True)
        result = pytester.runpytest_subprocess("--hypothesis-show-statistics", *options)
        result.calls, result.text = calls.read_text().splitlines(), result.stdout.str()
        return result

    return start


def drawn(result):
    return [int(count) for count in re.findall(r"(\d+) passing", result.text)]


def test_it_comes_before_the_seeded_cases_and_shows_its_statistics(run):
    result = run("fits")
    result.assert_outcomes(passed=8)
    assert (result.calls[0].split()[0], result.calls[-1].split()[0]) == ("drawn", "seeded")
    assert drawn(result) == [30]
    result.stdout.fnmatch_lines(["test_mine.py::test_laws::has_resource.no-crash:", "*%, has_resource: *"])
    assert drawn(run("fits", "--hypothesis-profile", "few")) == [7]
    assert run("fits", "--hypothesis-profile", "nothing").calls == []


def test_a_seed_repeats_it(run):
    first, again, other = (run("fits", "--fitlaws-seed", seed).calls[:60] for seed in ("0", "0", "1"))
    assert first == again == run("fits", "--hypothesis-profile", "fixed").calls[:60]
    assert first != other


def test_a_failing_example_is_kept_for_its_own_suite(run, pytester):
    result = run(FAULT, "--fitlaws-seed", "0")
    assert result.ret == 1
    assert not re.search("Falsifying|Failing test case|git apply|_NewFault", result.text)
    pytester.makepyfile(test_other=SUITE)
    for _ in range(2):
        again = run(FAULT, "--hypothesis-profile", "reuse", "-k", "agrees")
        assert "FAIL has_resource.agrees" in again.text
        assert re.findall(r"(\w+).py.*:\s+- during reuse", again.text) == ["test_mine"]


def test_known_faults_do_not_stop_it(run, pytester):
    assert drawn(run(FAULT, "--fitlaws-seed", "0", "--fitlaws-against", "mine.py:")) == [30]
    pytester.run(
        sys.executable,
        "-m",
        "fitlaws",
        "check",
        "mine:",
        "--seed",
        "0",
        "--cases",
        "300",
        "--update-baseline",
    )
    result = run(FAULT, "--fitlaws-seed", "0")
    assert (result.ret, "xfailed" in result.parseoutcomes(), drawn(result)) == (0, True, [30])


@pytest.mark.parametrize(
    ("answer", "message"),
    [("fits ^ (luck.random() < 0.3)", "FAIL has_resource."), ("'yes'", "has the wrong shape")],
)
def test_neither_luck_nor_a_broken_adapter_is_flaky_to_hypothesis(run, answer, message):
    result = run(answer, "--fitlaws-seed", "0")
    assert (result.ret, message in result.text) == (1, True)
    assert not re.search(r"hypothesis\.errors|FlakyFailure", result.text)
