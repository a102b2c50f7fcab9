"""However wrong an observation is, the laws give a verdict."""

from collections import Counter

import pytest
from attrs import evolve

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.domains.cluster.history import placement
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


def misplaced(right, source):
    """A right answer, but for one task that is in the wrong lists at one step."""
    answer, step = list(right.answer), source.below(len(right.answer))
    name = source.pick([task.id for event in right.case.events for task in event.submitted] + ["ghost"])
    running = {other: it for other, it in answer[step].running.items() if other != name}
    pending = [it for it in answer[step].pending if it != name] + [name] * source.below(3)
    if source.chance(0.5):
        running[name] = answer[step].running.get(name) or Placement(source.pick(["n1", "n9"]), {})
    answer[step] = evolve(answer[step], running=running, pending=pending)
    return right.case, answer


@pytest.mark.skipif(not placement.__file__.endswith(".py"), reason="compiled calls cannot be patched")
def test_settling_the_commonest_steps_first_changes_no_verdict(monkeypatch):
    source = RandomSource(2)
    answers = [misplaced(it, source) for it in RIGHT * 8]
    quick = [JUDGE.rule(*it).broken for it in answers]
    monkeypatch.setattr(placement, "_only_arrivals", lambda now: False)
    assert quick == [JUDGE.rule(*it).broken for it in answers]
    symptoms = Counter(it[law].symptom for it in quick if (law := "history.accounts-for-tasks") in it)
    assert symptoms.keys() == {"unknown-task", "ended-task-listed", "listed-twice", "task-lost", "node-gone"}
