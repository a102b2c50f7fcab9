"""The short form of `python -m verdicts singles pairs green`."""

import pytest
from verdicts.faults import FAULTS, HELD_OUT
from verdicts.measures import Bench
from verdicts.runs import Runs


@pytest.fixture
def bench(tmp_path):
    return Bench(Runs(cases=500), tmp_path, seed=0)


def test_the_scheduler_has_enough_faults():
    assert len(FAULTS | HELD_OUT) >= 30


@pytest.mark.parametrize(
    "fault",
    [
        "cpu-unchecked",
        "ids-not-a-superset",
        "last-task-spared",
        "two-waiting-tasks",
        "release-truncated",
        "replay-keeps-first-description",
        "one-device-freed",
        "load-divides-by-zero",
    ],
)
def test_one_fault_is_one_finding_with_no_diagnosis(bench, fault):
    single = bench.single(fault)
    assert (single.findings, single.named) == (1, [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cpu-unchecked", "memory-unchecked"),
        ("two-waiting-tasks", "release-truncated"),
        ("release-truncated", "start-skips-the-next"),
        ("last-task-spared", "ids-not-a-superset"),
        ("load-divides-by-zero", "restart-after-finish-crashes"),
    ],
)
def test_a_known_fault_is_green_and_a_second_beside_it_is_red(bench, first, second):
    assert [bench.unchanged(first, seed) for seed in (1, 2, 3)] == [[], [], []]
    pair = bench.pair(first, second)
    assert (pair.shows, pair.baselined, pair.against) == (True, True, True)
