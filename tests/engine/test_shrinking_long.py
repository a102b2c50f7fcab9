from fitlaws.core.registry import read_case
from fitlaws.engine.judge import Judge
from fitlaws.engine.shrink import Shrinker
from fitlaws.targets._target import Target


def test_a_long_history_is_not_searched_from_the_start_after_each_step(case):
    """Every second task is needed, so no run of events can go at once."""
    tasks = [f"submit w{number} memory=1" for number in range(60)]
    needed = [b'"w%d"' % number for number in range(0, 60, 2)]
    history = read_case(case("node n1 cpu=1", *tasks, "submit a cpu=1", "finish a", "submit b cpu=1"))
    with Target("mutant:release-lost").open() as adapter:
        judge = Judge(adapter)
        (failure,) = judge.judge([history], follow=False)
        shrinker = Shrinker(judge, False, avoid=lambda _, new: any(it not in new.case.text for it in needed))
        small = shrinker.shrink(failure)
    assert (len(small.case.events), judge.requests < 600) == (34, True), judge.requests
