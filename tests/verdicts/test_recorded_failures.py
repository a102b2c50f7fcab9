"""Recorded cases that failed already, and recorded cases that are now refused."""

import gzip
import json
from pathlib import Path

import pytest

RECORDED = Path("fitlaws-baseline.cases.gz")

# Its known fault: on a node with cpu, it evicts nothing. `then` says what it does there instead.
LAX = """
import random, fitlaws
from fitlaws_models import Node, Task, enforce
class Adapter:
    name = "lax"
    def enforce(self, node, tasks):
        if {refuses}:
            raise fitlaws.Refused("not today")
        victims = enforce(Node(**node), [Task(**task) for task in tasks])
        return {then} if victims and "cpu" in node["resources"] else victims
"""
STRANGER = '["nobody"]'


@pytest.fixture
def lax(project):
    def write(name, then="[]", refuses="False"):
        project(f"{name}.py", LAX.format(then=then, refuses=refuses))
        return f"{name}.py:Adapter"

    return write


def recording():
    (only,) = json.loads(gzip.decompress(RECORDED.read_bytes()))["recordings"]
    return only


def test_a_failing_case_that_breaks_a_further_law_is_a_regression(check, command, lax):
    check(lax("known"), "--update-baseline")
    assert len(recording()["failing"]) > 20
    assert check(lax("known"), seed=2).status == 0
    worse = lax("worse", then=STRANGER)
    run = check(worse, cases=1)
    assert run.status == 1
    assert all("failed already, but now breaks a law" in it["evidence"] for it in run.report["findings"])
    assert command(*run.report["findings"][0]["replay"].split()[1:]).status == 1
    check(worse, "--update-baseline")
    assert check(worse, seed=2).status == 0


def test_a_failing_case_that_now_passes_is_no_regression(check, lax):
    check(lax("known"), "--update-baseline")
    run = check(lax("better", then="victims if len(tasks) > 2 else []"), seed=2)
    assert (run.status, run.report["findings"]) == (0, [])


def test_a_case_that_fails_in_two_ways_at_random_stays_green(check, lax):
    moody = lax("moody", then=f"{STRANGER} if random.random() < 0.2 else []")
    check(moody, "--update-baseline")
    assert recording()["failing_flaky"] > 0
    assert check(moody, cases=1).status == 0


def test_a_history_is_recorded_up_to_its_broken_step_and_may_not_break_sooner(check, tiny):
    known = tiny("health-not-stored")
    check(known, "--op", "history", "--update-baseline", cases=1000)
    data = json.loads(gzip.decompress(RECORDED.read_bytes()))
    failing = data["recordings"][0]["failing"]
    assert {len(it["case"]["events"]) - it["step"] for it in failing} == {1}
    for shift, status in ((-1, 0), (2, 1)):  # As if each had broken a step sooner, and then a step later.
        for each in failing:
            each["step"] += shift
        RECORDED.write_bytes(gzip.compress(json.dumps(data).encode()))
        assert check(known, "--op", "history", cases=1).status == status


def test_a_recording_without_failing_cases_works_and_an_update_adds_them(check, lax):
    check(lax("known"), "--update-baseline")
    data = json.loads(gzip.decompress(RECORDED.read_bytes()))
    del data["recordings"][0]["failing"], data["recordings"][0]["failing_flaky"]
    RECORDED.write_bytes(gzip.compress(json.dumps(data).encode()))
    assert check(lax("known"), seed=2).status == 0
    check(lax("known"), "--update-baseline")
    assert recording()["failing"]


@pytest.mark.parametrize(
    ("refuses", "status"), [("len(tasks) == 4", 0), ('"cpu" not in node["resources"] or len(tasks) > 1', 2)]
)
def test_recorded_cases_that_are_now_refused_are_counted(check, lax, refuses, status):
    check(lax("known"), "--update-baseline")
    picky = lax("picky", refuses=refuses)
    run = check(picky, cases=1)
    assert run.status == status
    assert "recorded enforce cases are now refused, and so went unchecked. One said: not today" in run.out
    assert ("If they should be, run with --update-baseline" in run.out) == (status == 2)
    check(picky, "--update-baseline", "--min-judged", 0)
    assert "are now refused" not in check(picky, cases=1).out
