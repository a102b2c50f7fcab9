"""One fault is one finding, different crashes are not, and a diagnosis is true or absent."""

import pytest

ADAPTER = """
from fitlaws_models import has_resource
class Adapter:
    def has_resource(self, want, available):
        gpu = want.get("gpu")
        {body}
        return has_resource(want, available)
"""


@pytest.fixture
def findings(check, project):
    def run(*lines):
        project("mine.py", ADAPTER.format(body="\n        ".join(lines)))
        return check("mine.py:Adapter", cases=1000).report["findings"]

    return run


@pytest.mark.parametrize("second", ["1 / 0", "{}['other']"])
def test_different_crashes_are_different_findings(findings, second):
    found = findings("if gpu == 3: {}['one']", f"if gpu == 4: {second}")
    assert sorted(it["case"]["want"]["gpu"] for it in found) == [3, 4]


def test_one_crash_is_one_finding_whatever_it_says(findings):
    assert len(findings("for kind in want: available[kind]")) == 1


def test_a_mutant_that_explains_only_part_of_a_fault_is_not_named(findings):
    (finding,) = findings(
        "ids = {kind: it for kind, it in want.items() if isinstance(it, list)}",
        "there = lambda kind: set(available[kind]) if isinstance(available.get(kind), list) else set()",
        "if any(set(it) > there(kind) for kind, it in ids.items()): return False",
        "want = {kind: it for kind, it in want.items() if kind not in ids}",
    )
    assert (finding["diagnosis"], finding["needs"]) == (None, "Fails with named devices; passes without it.")


def test_replay_names_no_mutant_that_a_check_would_refute(command, project, tiny):
    project("case.json", {"op": "has_resource", "want": {"gpu": ["A"]}, "available": {"gpu": ["B"]}})
    run = command("replay", "case.json", tiny("ids-not-a-superset"), "--json", "report.json")
    assert (run.status, run.report["findings"][0]["mutants"]) == (1, [])


def test_without_a_diagnosis_a_finding_says_what_it_needs(check, project):
    project(
        "mine.py",
        """
        from fitlaws_models import Node, Task, enforce
        class Adapter:
            def enforce(self, node, tasks):
                return enforce(Node(**node), [Task(**task) for task in tasks[:2]])
        """,
    )
    run = check("mine.py:Adapter")
    assert [it["needs"] for it in run.report["findings"]] == [
        "Fails with three tasks; passes with two tasks."
    ]
    assert "passes with two tasks" in run.out


def test_every_likely_form_can_be_replayed(check, command, tiny):
    target = tiny("cpu-unchecked")
    (finding,) = check(target, cases=1000).report["findings"]
    likely = [form for form in finding["forms"] if form["unsure"]]
    assert {form["law"] for form in likely} >= {"history.no-overcommit"}
    for form in likely:
        run = command(*form["replay"].split()[1:], "--json", "report.json")
        assert [it["law"] for it in run.report["findings"]] == [form["law"]]
