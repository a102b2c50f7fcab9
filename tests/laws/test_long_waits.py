from unittest.mock import patch

import pytest

from fitlaws.core.registry import read_case
from fitlaws.domains.cluster import arithmetic
from fitlaws.domains.cluster.state import State
from fitlaws.engine.judge import Judge
from fitlaws.targets._target import Target

pytestmark = pytest.mark.skipif(
    not arithmetic.__file__.endswith(".py"), reason="compiled calls cannot be counted"
)


def test_a_waiting_task_is_not_tried_again_on_nodes_that_have_not_changed(case):
    nodes = [f"node n{number} gpu=1" for number in range(20)]
    tasks = [f"submit t{number} gpu=2" for number in range(20)]
    history = read_case(case(*nodes, *tasks, *nodes))
    counting = patch.object(State, "_fits", autospec=True, side_effect=State._fits)
    with Target("reference").open() as adapter, counting as tried:
        (verdict,) = Judge(adapter).judge([history], follow=False)
    assert verdict.passed
    assert tried.call_count <= 2 * 20 * 20


def test_a_node_is_added_up_once_for_all_the_tasks_that_wait(case):
    nodes = [f"node n{number} gpu=1" for number in range(20)]
    tasks = [f"submit t{number} gpu=2" for number in range(20)]
    counting = patch.object(arithmetic, "left_of", side_effect=arithmetic.left_of)
    with Target("reference").open() as adapter, counting as sums:
        (verdict,) = Judge(adapter).judge([read_case(case(*nodes, *tasks))], follow=False)
    assert verdict.passed
    assert sums.call_count == 20
