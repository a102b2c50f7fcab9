from unittest.mock import patch

import pytest
from attrs import evolve

from fitlaws.core.registry import OPERATIONS, read_case
from fitlaws.core.source import RandomSource
from fitlaws.domains.cluster import arithmetic, loads
from fitlaws.domains.cluster.loads import Load
from fitlaws.engine.judge import Judge
from fitlaws.targets._target import Target
from fitlaws_models.events import Observation

patches = pytest.mark.skipif(
    not arithmetic.__file__.endswith(".py"), reason="compiled code cannot be patched"
)


def tries(history):
    counting = patch.object(Load, "has_enough", autospec=True, side_effect=Load.has_enough)
    with Target("reference").open() as adapter, counting as tried:
        (verdict,) = Judge(adapter).judge([read_case(history)], follow=False)
    assert verdict.passed
    return tried.call_count


@patches
def test_a_waiting_task_is_not_tried_again_on_nodes_that_have_not_changed(case):
    nodes = [f"node n{number} gpu=1" for number in range(10)]
    tasks = [f"submit t{number} gpu=2" for number in range(20)]
    assert tries(case(*nodes, *tasks, *nodes)) == 10 * 20
    assert tries(case(*nodes, *tasks, "node n0 gpu=0")) == 10 * 20 + 20


@patches
@pytest.mark.parametrize("change", ["finish first", "node n7 gpu=2"])
def test_room_on_one_node_has_only_that_node_asked_again(case, change):
    nodes = [f"node n{number} gpu=1" for number in range(10)]
    before = [*nodes, "submit first gpu=1", *(f"submit t{number} gpu=3" for number in range(20))]
    assert tries(case(*before, change)) == tries(case(*before)) + 20


@patches
def test_many_nodes_are_asked_once_about_each_size_that_is_too_large(case):
    nodes = [f"node n{number} gpu=1" for number in range(20)]
    tasks = [f"submit t{number} gpu={2 + number % 2}" for number in range(30)]
    assert tries(case(*nodes, *tasks, *nodes)) == 20 * 2


@pytest.mark.parametrize("room", ["node n0 gpu=4", "node new gpu=2", "finish first", "resize first gpu=1"])
def test_a_size_that_was_too_large_is_due_once_there_is_room(case, room):
    nodes = ["node n0 gpu=3", *(f"node n{number} gpu=1" for number in range(1, 20))]
    history = read_case(case(*nodes, "submit first gpu=2", "submit second gpu=2", room))
    with Target("reference").open() as adapter:
        judge = Judge(adapter)
        (verdict,) = judge.judge([history], follow=False)
    assert verdict.passed
    *earlier, last = verdict.answer
    others = {name: it for name, it in last.running.items() if name != "second"}
    stuck = judge.rule(history, [*earlier, Observation(others, ["second"])])
    assert stuck.key == ("history.fits-runs", "waits-though-it-fits")


@patches
def test_what_is_remembered_about_many_nodes_changes_no_verdict():
    """Each history is judged with its last starts undone, so that tasks wait though they fit."""

    def undone(answer):
        *earlier, before, last = answer
        late = [it for it in last.running if it not in before.running]
        running = {name: it for name, it in last.running.items() if name not in late}
        return [*earlier, before, evolve(last, running=running, pending=last.pending + late)]

    with Target("reference").open() as adapter:
        judge, source = Judge(adapter), RandomSource(0)
        cases = [OPERATIONS["history"].generate(source, judge.dialects["history"]) for _ in range(1500)]
        played = [(it.case, undone(it.answer)) for it in judge.judge(cases, follow=False)]
    usual = [judge.rule(*it).broken for it in played]
    with patch.object(loads, "_FEW", 0):
        assert [judge.rule(*it).broken for it in played] == usual
    assert sum("history.fits-runs" in it for it in usual) > 100


@patches
def test_a_node_is_added_up_once_for_all_the_tasks_that_wait(case):
    nodes = [f"node n{number} gpu=1" for number in range(20)]
    tasks = [f"submit t{number} gpu={2 + number}" for number in range(20)]
    counting = patch.object(arithmetic.Sum, "left", autospec=True, side_effect=arithmetic.Sum.left)
    with Target("reference").open() as adapter, counting as sums:
        (verdict,) = Judge(adapter).judge([read_case(case(*nodes, *tasks))], follow=False)
    assert verdict.passed
    assert sums.call_count == 20


@pytest.mark.parametrize("between", [[], ["resize r0 gpu=2"]])
@patches
def test_a_holding_is_added_once_for_all_the_tasks_that_start_or_wait_later(case, between):
    running = [f"submit r{number} gpu=1" for number in range(20)]
    waiting = [f"submit w{number} gpu=9" for number in range(20)]
    history = read_case(case("node n1 gpu=21", *running, *between, *waiting))
    counting = patch.object(arithmetic.Sum, "add", autospec=True, side_effect=arithmetic.Sum.add)
    with Target("reference").open() as adapter, counting as added:
        (verdict,) = Judge(adapter).judge([history], follow=False)
    assert verdict.passed
    assert 20 <= added.call_count <= 20 + 40 * len(between)
