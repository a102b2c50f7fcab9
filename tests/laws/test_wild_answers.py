"""However wrong an observation is, the laws give a verdict."""

import pytest
from attrs import evolve

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.engine.judge import Judge
from fitlaws_models.events import Placement

JUDGE = Judge(ReferenceAdapter())
SOURCE = RandomSource(0)
RIGHT = JUDGE.judge([OPERATIONS["history"].generate(SOURCE, JUDGE.dialects["history"]) for _ in range(400)])


def spoilt(spoil):
    """The verdicts on right answers that go wrong from some step on."""
    source = RandomSource(1)
    for right in RIGHT:
        step = source.below(len(right.answer))
        yield JUDGE.rule(right.case, [*right.answer[:step], *map(spoil, right.answer[step:])])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda it: evolve(it, running={**it.running, "ghost": Placement("n1", {"gpu": ["A"]})}),
        lambda it: evolve(it, pending=[*it.pending, "ghost"]),
        lambda it: evolve(it, preempted=("ghost",)),
    ],
    ids=["running", "pending", "preempted"],
)
def test_a_task_that_was_never_submitted_is_a_finding(spoil):
    assert {it.key for it in spoilt(spoil)} == {("history.accounts-for-tasks", "unknown-task")}


def placed(**fields):
    return lambda it: evolve(it, running={name: evolve(at, **fields) for name, at in it.running.items()})


@pytest.mark.parametrize(
    ("spoil", "law"),
    [
        (placed(node="ghost"), "accounts-for-tasks"),
        (placed(assignment={"ghost": ["A", "A"], "gpu": -1}), "holds-what-it-reserved"),
        (placed(assignment={"gpu": [], "cpu": ["A"]}), "holds-what-it-reserved"),
        (lambda it: evolve(it, running={}), "accounts-for-tasks"),
        (
            lambda it: evolve(it, running={**it.running, **dict.fromkeys(it.pending, Placement("n1", {}))}),
            "accounts-for-tasks",
        ),
    ],
)
def test_a_place_that_makes_no_sense_is_a_finding(spoil, law):
    assert sum(f"history.{law}" in it.broken for it in spoilt(spoil)) > 100
