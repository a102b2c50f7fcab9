"""No suggestion excuses an overcommit."""

import pytest

from fitlaws.adapters.reference import Reference
from fitlaws.core.registry import MUTANTS
from fitlaws.runs.probe import probe_on
from fitlaws.targets._target import Target
from fitlaws_models.demand import Demand
from fitlaws_models.resources import Arithmetic

# These only keep a task waiting or drop it, which is right in some dialect.
RIGHT_ELSEWHERE = {
    "head-blocks-the-queue": ("queue", "fifo"),
    "blocked-tasks-hoard": ("queue", "fifo"),
    "evicted-task-lost": ("requeue", False),
}
CLUSTER = [name for name, it in MUTANTS.items() if issubclass(it.changes[0], (Arithmetic, Demand))]


@pytest.fixture(autouse=True)
def _ask_once(monkeypatch):
    """A mutant always answers the same."""
    monkeypatch.setattr("fitlaws.engine.probe.REPEATS", 1)


@pytest.mark.parametrize("name", CLUSTER)
def test_a_mutant_is_still_caught_under_the_suggested_dialect(name, failures):
    target = Target(f"mutant:{name}")
    dialect = probe_on(target)["dialect"]
    for choices in (dialect, *dialect.get("per_operation", {}).values()):
        assert not choices.keys() & {"absent", "max_amount", "node_remove"}
        probed = [value for choice, value in choices.items() if choice != "quota_update"]
        assert not [it for it in probed if it in ("keep", "forced", "none")]
    if name in RIGHT_ELSEWHERE:
        choice, value = RIGHT_ELSEWHERE[name]
        assert dialect.get(choice, False) == value
    else:
        assert next(failures(target.open(), dialect, 2000), None)


@pytest.mark.parametrize(
    ("name", "choice", "value"),
    [
        ("absent-is-unlimited", "absent", "unlimited"),
        ("removal-leaves-tasks", "node_remove", "keep"),
        ("never-evicts", "node_update", "keep"),
        ("resize-unchecked", "resize", "forced"),
    ],
)
def test_an_excuse_is_only_a_question_even_if_it_is_declared(name, choice, value):
    system = Reference(*MUTANTS[name].changes)
    system.dialect, system.operations = {choice: value}, ["history"]
    report = probe_on(Target(system))
    (found,) = (it for it in report["choices"] if it["choice"] == choice)
    assert (found["status"], found["value"]) == ("question", value)
    assert choice not in report["dialect"]
