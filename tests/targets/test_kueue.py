import pytest

from fitlaws.formats.baseline import load_baseline
from fitlaws.targets.kueue import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]

KNOWN = [entry.id for entry in load_baseline(TARGET.folder / "baseline.json")]


def quotas(*queues):
    return {"event": "quotas", "queues": list(queues)}


def queue(name, guarantee, limit=None, **fields):
    limits = {} if limit is None else {"limit": {"GPU": limit}}
    return {"id": name, "guarantee": {"GPU": guarantee}, **limits, **fields}


def task(name, queue, gpus, **fields):
    return {"id": name, "queue": queue, "reservation": {"GPU": gpus}, **fields}


def submit(*arguments, **fields):
    return {"event": "submit", "task": task(*arguments, **fields)}


def finish(name):
    return {"event": "finish", "task": name}


def assert_plays(ask_shim, steps):
    """A step is an event, the GPUs of each running task, the waiting tasks, and the preempted ones."""
    answer = ask_shim(TARGET, op="history", events=[event for event, *_ in steps])
    assert [
        [
            {name: place["assignment"]["GPU"] for name, place in seen["running"].items()},
            seen["pending"],
            seen.get("preempted", []),
        ]
        for seen in answer
    ] == [expected for _, *expected in steps]


def test_a_parent_limits_its_children_until_its_limit_is_raised(ask_shim):
    def tree(limit):
        children = queue("a", 1, parent="P"), queue("b", 0, parent="P")
        return quotas(queue("P", 2, limit), *children, queue("c", 2))

    steps = [
        (tree(3), {}, [], []),
        (submit("t1", "a", 3), {"t1": 3}, [], []),
        (submit("t2", "b", 1), {"t1": 3}, ["t2"], []),
        ({"event": "restart"}, {"t1": 3}, ["t2"], []),
        (tree(9), {"t1": 3, "t2": 1}, [], []),
        (submit("t3", "b", 1), {"t1": 3, "t2": 1}, ["t3"], []),
        (tree(2), {"t1": 3, "t2": 1}, ["t3"], []),
        (finish("t1"), {"t2": 1, "t3": 1}, [], []),
    ]
    assert_plays(ask_shim, steps)


def test_priority_counts_within_a_queue_and_an_owner_reclaims(ask_shim):
    steps = [
        (quotas(queue("a", 2), queue("b", 1)), {}, [], []),
        (submit("t1", "a", 3), {"t1": 3}, [], []),
        (submit("t2", "b", 1), {"t2": 1}, ["t1"], ["t1"]),
        (submit("t3", "a", 2), {"t2": 1, "t3": 2}, ["t1"], []),
        (submit("t4", "a", 2, priority=1), {"t2": 1, "t4": 2}, ["t1", "t3"], ["t3"]),
        (finish("t4"), {"t2": 1, "t3": 2}, ["t1"], []),
    ]
    assert_plays(ask_shim, steps)


def test_a_gang_starts_and_goes_as_one_and_gives_back_each_member(ask_shim):
    members = [task("t2", "a", 1), task("t3", "a", 1), task("t4", "a", 2)]
    gang = {"event": "gang", "gang": {"id": "g1", "min": 3, "tasks": members}}
    steps = [
        (quotas(queue("a", 4)), {}, [], []),
        (submit("t1", "a", 1), {"t1": 1}, [], []),
        (gang, {"t1": 1}, ["t2", "t3", "t4"], []),
        (finish("t1"), {"t2": 1, "t3": 1, "t4": 2}, [], []),
        (submit("t5", "a", 1), {"t2": 1, "t3": 1, "t4": 2}, ["t5"], []),
        (finish("t2"), {"t3": 1, "t4": 2, "t5": 1}, [], []),
        (submit("t6", "a", 2, priority=1), {"t5": 1, "t6": 2}, ["t3", "t4"], ["t3", "t4"]),
        (finish("t6"), {"t3": 1, "t4": 2, "t5": 1}, [], []),
    ]
    assert_plays(ask_shim, steps)


def test_only_the_known_faults_are_found(check_report):
    report = check_report("kueue")
    assert (report["findings"], report["stale"]) == ([], [])
    assert sorted(finding["id"] for finding in report["known"]) == sorted(KNOWN)


@pytest.mark.parametrize("name", KNOWN)
def test_each_known_fault_shows_without_fitlaws(go_reproducer, name):
    assert go_reproducer("kueue", name).startswith("REPRODUCED")
