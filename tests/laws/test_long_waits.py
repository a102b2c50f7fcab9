from unittest.mock import patch

import pytest

from fitlaws.core.registry import read_case
from fitlaws.domains.cluster import arithmetic
from fitlaws.domains.cluster.loads import Load
from fitlaws.engine.judge import Judge
from fitlaws.targets._target import Target

pytestmark = pytest.mark.skipif(
    not arithmetic.__file__.endswith(".py"), reason="compiled calls cannot be counted"
)


def test_a_waiting_task_is_not_tried_again_on_nodes_that_have_not_changed(case):
    nodes = [f"node n{number} gpu=1" for number in range(20)]
    tasks = [f"submit t{number} gpu=2" for number in range(20)]
    history = read_case(case(*nodes, *tasks, *nodes))
    counting = patch.object(Load, "takes", autospec=True, side_effect=Load.takes)
    with Target("reference").open() as adapter, counting as tried:
        (verdict,) = Judge(adapter).judge([history], follow=False)
    assert verdict.passed
    assert tried.call_count <= 2 * 20 * 20


def test_a_node_is_added_up_once_for_all_the_tasks_that_wait(case):
    nodes = [f"node n{number} gpu=1" for number in range(20)]
    tasks = [f"submit t{number} gpu=2" for number in range(20)]
    counting = patch.object(arithmetic.Sum, "left", autospec=True, side_effect=arithmetic.Sum.left)
    with Target("reference").open() as adapter, counting as sums:
        (verdict,) = Judge(adapter).judge([read_case(case(*nodes, *tasks))], follow=False)
    assert verdict.passed
    assert sums.call_count == 20


@pytest.mark.parametrize("between", [[], ["resize r0 gpu=2"]])
def test_a_holding_is_added_once_for_all_the_tasks_that_start_or_wait_later(case, between):
    running = [f"submit r{number} gpu=1" for number in range(20)]
    waiting = [f"submit w{number} gpu=9" for number in range(20)]
    history = read_case(case("node n1 gpu=21", *running, *between, *waiting))
    counting = patch.object(arithmetic.Sum, "add", autospec=True, side_effect=arithmetic.Sum.add)
    with Target("reference").open() as adapter, counting as added:
        (verdict,) = Judge(adapter).judge([history], follow=False)
    assert verdict.passed
    assert 20 <= added.call_count <= 20 + 40 * len(between)
