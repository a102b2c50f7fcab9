import pytest

from fitlaws.formats.baseline import load_baseline
from fitlaws.targets.volcano import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]

KNOWN = [entry.id for entry in load_baseline(TARGET.folder / "baseline.json")]
RESTART = {"event": "restart"}


def node(gpus, **fields):
    return {"event": "node", "node": {"id": "n", "resources": {"cpu": 8, "gpu": gpus}, **fields}}


def submit(name, reservation, **fields):
    return {"event": "submit", "task": {"id": name, "reservation": reservation, **fields}}


def finish(name):
    return {"event": "finish", "task": name}


def cpu(amount):
    return {"cpu": amount}


def assert_plays(ask_shim, steps):
    """A step is an event, what then runs, what waits, and any tasks that were preempted."""
    assert ask_shim(TARGET, op="history", events=[step[0] for step in steps]) == [
        {
            "running": {name: {"node": "n", "assignment": held} for name, held in running.items()},
            "pending": pending,
            **({"preempted": preempted} if preempted else {}),
        }
        for _, running, pending, *preempted in steps
    ]


def test_gpus_keep_their_ids_as_the_node_changes(ask_shim):
    a, b, c = ({"gpu": [card]} for card in "ABC")
    steps = [
        (node(["A", "B"], unhealthy={"gpu": ["A"]}), {}, []),
        (submit("t1", {"gpu": 1}), {"t1": b}, []),
        (submit("t2", {"gpu": 1}), {"t1": b}, ["t2"]),
        (node(["C", "B"]), {"t1": b, "t2": c}, []),
        (submit("t3", {"gpu": 1}), {"t1": b, "t2": c}, ["t3"]),
        (node(["C", "B", "A"]), {"t1": b, "t2": c, "t3": a}, []),
        ({"event": "remove", "node": "n"}, {}, ["t1", "t2", "t3"]),
    ]
    assert_plays(ask_shim, steps)


def test_parts_resizing_and_limits_reach_the_node(ask_shim):
    phases = [("sidecar", 1), ("init", 3), ("main", 1), ("main", 1), ("overhead", 1)]
    parts = [{"phase": phase, "reservation": cpu(amount)} for phase, amount in phases]
    steps = [
        (node([], reserved=cpu(2)), {}, []),
        ({"event": "submit", "task": {"id": "t1", "parts": parts}}, {"t1": cpu(5)}, []),
        (submit("t2", cpu(2)), {"t1": cpu(5)}, ["t2"]),
        ({"event": "resize", "task": "t2", "reservation": cpu(1)}, {"t1": cpu(5), "t2": cpu(1)}, []),
        (node([], max_tasks=2), {"t1": cpu(5), "t2": cpu(1)}, []),
        (submit("t3", cpu(1)), {"t1": cpu(5), "t2": cpu(1)}, ["t3"]),
        (finish("t1"), {"t2": cpu(1), "t3": cpu(1)}, []),
    ]
    assert_plays(ask_shim, steps)


def test_a_parents_limit_bounds_its_children_across_a_restart(ask_shim):
    def quotas(limit):
        children = [{"id": name, "parent": "top"} for name in "ab"]
        return {"event": "quotas", "queues": [{"id": "top", "limit": cpu(limit)}, *children]}

    steps = [
        (node([]), {}, []),
        (quotas(3), {}, []),
        (submit("t1", cpu(2), queue="a"), {"t1": cpu(2)}, []),
        (submit("t2", cpu(2), queue="b"), {"t1": cpu(2)}, ["t2"]),
        (RESTART, {"t1": cpu(2)}, ["t2"]),
        (quotas(4), {"t1": cpu(2), "t2": cpu(2)}, []),
    ]
    assert_plays(ask_shim, steps)


def test_priority_and_a_guarantee_each_evict(ask_shim):
    queues = [{"id": "a"}, {"id": "b", "guarantee": cpu(8)}]
    steps = [
        (node([]), {}, []),
        ({"event": "quotas", "queues": queues}, {}, []),
        (submit("t1", cpu(8), queue="a"), {"t1": cpu(8)}, []),
        (submit("t2", cpu(8), queue="a", priority=1), {"t2": cpu(8)}, ["t1"], "t1"),
        (submit("t3", cpu(8), queue="b"), {"t3": cpu(8)}, ["t1", "t2"], "t2"),
    ]
    assert_plays(ask_shim, steps)


def test_a_gang_waits_until_its_minimum_fits(ask_shim):
    members = [{"id": name, "reservation": cpu(3)} for name in ("t2", "t3")]
    steps = [
        (node([]), {}, []),
        (submit("t1", cpu(3)), {"t1": cpu(3)}, []),
        ({"event": "gang", "gang": {"id": "g", "min": 2, "tasks": members}}, {"t1": cpu(3)}, ["t2", "t3"]),
        (finish("t1"), {"t2": cpu(3), "t3": cpu(3)}, []),
    ]
    assert_plays(ask_shim, steps)


def test_shares_fill_a_card_and_keep_whole_use_off_it(ask_shim):
    def share(name, memory):
        return submit(name, {"gpu": 1}, device_memory={"gpu": memory})

    card = {"gpu": ["A"]}
    steps = [
        (node(["A"], device_memory={"gpu": 10}), {}, []),
        (share("t1", 6), {"t1": card}, []),
        (submit("t2", {"gpu": 1}), {"t1": card}, ["t2"]),
        (share("t3", 4), {"t1": card, "t3": card}, ["t2"]),
        (finish("t1"), {"t3": card}, ["t2"]),
        (finish("t3"), {"t2": card}, []),
    ]
    assert_plays(ask_shim, steps)


def test_only_the_known_faults_are_found(check_report):
    report = check_report("volcano")
    assert (report["findings"], report["stale"]) == ([], [])
    assert sorted(finding["id"] for finding in report["known"]) == sorted(KNOWN)


@pytest.mark.parametrize("name", KNOWN)
def test_each_known_fault_shows_without_fitlaws(go_reproducer, name):
    assert go_reproducer("volcano", name).startswith("REPRODUCED")
