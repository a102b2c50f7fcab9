"""An entry covers one fault. The faults here that match no mutant are told apart by their signatures."""

import json
from pathlib import Path

import pytest

SYSTEM = """
from fitlaws.adapters.reference import Reference
from fitlaws.core.registry import MUTANTS

FAULTS = {faults!r}

class Adapter(Reference):
    name = "mine"
    dialect = {{}}
    operations = {operations!r}

    def __init__(self):
        super().__init__(*OWN, *(MUTANTS[name].changes[0] for name in FAULTS if name in MUTANTS))

from fitlaws_models import Allocator, Enforcer

class Odd(Enforcer):
    def covers(self, have, want):
        if have and type(have) is type(want) is int:
            if "two-over" in FAULTS and want == have + 2 or "giants-fit" in FAULTS and want >= 2**40:
                return True
            if "giants-blur" in FAULTS and have >= 2**40 and want <= 2 * have:
                return True
        return super().covers(have, want)

    def includes(self, have, want):
        return ("pairs-fit" in FAULTS and len(want) == 2) or super().includes(have, want)

class Leaks(Allocator):
    def release(self, task):
        named = any(isinstance(held, list) for held in task.assignment.values())
        if not ("leaks-devices" in FAULTS and named):
            super().release(task)

OWN = (Odd, Leaks)
"""
BASELINE = Path("fitlaws-baseline.json")


@pytest.fixture
def check(command, project):
    def run(faults, *options, operations=("has_resource",), seed=0):
        project("mine.py", SYSTEM.format(faults=faults, operations=operations))
        return command(
            "check", "mine.py:Adapter", "--seed", seed, "--no-saved", "--json", "report.json", *options
        )

    return run


@pytest.mark.parametrize(
    ("known", "new", "op"),
    [
        ("one-too-many", "ids-matched-by-prefix", "has_resource"),
        ("one-too-many", "giants-fit", "has_resource"),
        ("one-too-many", "giants-blur", "has_resource"),
        ("inverted-comparison", "pairs-fit", "has_resource"),
        ("two-over", "giants-fit", "has_resource"),
        ("two-over", "absent-is-unlimited", "has_resource"),
        ("stops-at-first-victim", "ids-matched-by-count", "enforce"),
        ("release-lost", "restart-counts-twice", "history"),
        ("leaks-devices", "restart-counts-twice", "history"),
    ],
)
def test_a_known_fault_is_excused_and_hides_no_new_one(check, known, new, op):
    def run(faults, *options, seed=0):
        return check(faults, "--cases", 600, *options, operations=(op,), seed=seed)

    assert run([known], "--update-baseline").status == 0
    assert len(json.loads(BASELINE.read_text())["entries"]) == 1
    for seed in (1, 2):
        green = run([known], seed=seed)
        assert (green.status, len(green.report["known"])) == (0, 1), green.out
    red = run([known, new], seed=3)
    assert (red.status, len(red.report["findings"]), len(red.report["known"])) == (1, 1, 1), red.out


def test_a_fault_that_matches_no_mutant_gets_no_diagnosis_and_one_finding(check):
    run = check(["two-over"], "--cases", 600, operations=("has_resource", "enforce"))
    (finding,) = run.report["findings"]
    assert finding["diagnosis"] is None
    assert finding["case"] == {"op": "has_resource", "want": {"gpu": 3}, "available": {"gpu": 1}}
    assert "enforce.survivors-fit" in finding["laws"]


def test_a_law_with_a_known_fault_is_not_shown_as_passed(check):
    check(["one-too-many"], "--update-baseline", "--cases", 200)
    laws = check(["one-too-many"], "--cases", 200).report["targets"][0]["laws"]
    assert {law["name"]: law["status"] for law in laws}["has_resource.agrees"] == "known"
    assert check(["one-too-many"], "--cases", 200, "--no-baseline").status == 1


def test_an_entry_that_now_passes_fails_the_run_until_it_is_dropped(check):
    check(["one-too-many"], "--update-baseline", "--cases", 200)
    run = check([], "--cases", 10)
    assert (run.status, "STALE one-too-many" in run.out) == (1, True)
    check([], "--cases", 10, "--update-baseline")
    assert json.loads(BASELINE.read_text())["entries"] == []


@pytest.mark.parametrize(
    ("recorded", "asked", "new"), [(100, None, 1950), (2000, None, 1000), (100, 300, 300)]
)
def test_recorded_cases_take_the_place_of_up_to_half_of_the_default_budget(check, recorded, asked, new):
    check(["one-too-many"], "--update-baseline", *(["--cases", recorded] if recorded < 2000 else []))
    run = check(["one-too-many"], *(["--cases", asked] if asked else []))
    assert f"has_resource, {new:,} cases" in run.err


def test_updating_keeps_notes_and_other_targets(check, command):
    command("check", "mutant:strict-comparison", "--op", "has_resource", "--cases", 200, "--update-baseline")
    data = json.loads(BASELINE.read_text())
    data["entries"][0] |= {"note": "Zürich knows", "link": "ticket 7"}
    BASELINE.write_text(json.dumps(data))
    check(["one-too-many"], "--update-baseline", "--cases", 200)
    first, second = json.loads(BASELINE.read_text())["entries"]
    assert (first, second["target"]) == (data["entries"][0], "mine")


ENTRY = {"id": "x", "law": "has_resource.agrees", "case": {"op": "has_resource"}}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"format": 3}, "format: expected 1 or 2"),
        ({"format": 1, "entries": [ENTRY, ENTRY]}, "'x' is there twice"),
        ({"format": 1, "entries": [ENTRY | {"law": "has_resource.agree"}]}, "entries[0].law"),
        ({"format": 1, "entries": [ENTRY | {"covers": [{"law": "*", "also_with": ["*"]}]}]}, "a whole law"),
    ],
)
def test_a_wrong_baseline_is_refused_and_left_as_it_is(check, project, data, message):
    before = project(BASELINE, data).read_text()
    run = check([], "--update-baseline")
    assert (run.status, BASELINE.read_text()) == (2, before)
    assert message in run.err


def test_a_baseline_that_is_named_must_exist(check):
    run = check([], "--baseline", "absent.json")
    assert (run.status, "absent.json: cannot be read" in run.err) == (2, True)
