import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import read_case
from fitlaws.engine.judge import Judge


@pytest.fixture
def full(h):
    """One node, full of two tasks of priority 0 and 1."""
    return [
        (h.node("n1", cpu=2), ""),
        (h.submit("t1", cpu=1), "t1@n1"),
        (h.submit("t2", cpu=1, priority=1), "t1@n1 t2@n1"),
    ]


@pytest.mark.parametrize(
    ("priority", "seen", "due"),
    [
        (2, "t1 t2@n1 t3@n1 !t1", []),
        (2, "t1 t2@n1 t3@n1", []),
        (0, "t1@n1 t2@n1 t3", []),
        (2, "t1@n1 t2@n1 t3", ["preempts-when-it-can"]),
        (0, "t1 t2@n1 t3@n1 !t1", ["preempts-lawful-victims"]),
        (0, "t1 t2@n1 t3@n1", ["keeps-what-fits"]),
        (2, "t1@n1 t2@n1 t3 !t1", ["preemptor-gets-the-room"]),
        (2, "t1 t2@n1 t3@n1 !t1 !t1", ["preemptor-gets-the-room"]),
        (2, "t1 t2@n1 t3@n1" + " !t1" * 10, ["preemption-comes-to-rest"]),
        (2, "t1 t2@n1 t3@n1 !t2 !t1", ["preempts-the-least-important"]),
    ],
)
def test_who_goes_for_a_newcomer(h, full, priority, seen, due):
    assert h.broken([*full, (h.submit("t3", cpu=1, priority=priority), seen)])[:1] == due


@pytest.mark.parametrize("crashes", [8, 9, 15])
def test_a_victim_may_go_again_for_each_spoilt_call(crashes):
    events = [
        {"event": "quotas", "queues": [{"id": "a"}, {"id": "b", "guarantee": {"gpu": 1}}]},
        {"event": "node", "node": {"id": "n1", "resources": {"nic": 1, "gpu": 1}, "max_tasks": 1}},
        {"event": "submit", "task": {"id": "t1", "reservation": {"nic": 1}, "queue": "a"}},
        *[{"event": "disturb", "how": "crash"}] * crashes,
        {"event": "submit", "task": {"id": "t2", "reservation": {"gpu": 1}, "queue": "b"}},
        {"event": "recover"},
    ]
    (verdict,) = Judge(ReferenceAdapter()).judge([read_case({"op": "history", "events": events})])
    assert verdict.answer[-2].preempted.count("t1") > 8
    assert verdict.passed


def test_only_what_is_promised_is_demanded(h, full):
    newcomer = h.submit("t3", cpu=1, priority=2)
    assert h.broken([*full, (newcomer, "t1@n1 t2@n1 t3")], must_preempt=[]) == []
    assert h.broken([*full, (newcomer, "t1 t2@n1 t3@n1 !t2 !t1")], victims="minimal") == []
    assert h.broken([*full, (newcomer, "t3@n1 !t1 !t2")], victims="enough", requeue=False) == [
        "preempts-no-more-than-needed"
    ]


@pytest.mark.parametrize(("victims", "due"), [("enough", []), ("minimal", ["preempts-no-more-than-needed"])])
def test_a_small_victim_that_a_large_one_made_needless(h, victims, due):
    steps = [
        (h.node("n1", cpu=3), ""),
        (h.submit("t1", cpu=1), "t1@n1"),
        (h.submit("t2", cpu=2), "t1@n1 t2@n1"),
        (h.submit("t3", cpu=2, priority=1), "t3@n1 !t1 !t2"),
    ]
    assert h.broken(steps, victims=victims, requeue=False) == due


def test_nobody_goes_while_another_node_has_room(h, full):
    steps = [
        *full,
        (h.node("n2", cpu=1), "t1@n1 t2@n1"),
        (h.submit("t3", cpu=1, priority=1), "t1@n2 t2@n1 t3@n1 !t1"),
    ]
    assert h.broken(steps)[:1] == ["preempts-for-a-purpose"]


@pytest.mark.parametrize("change", [{"unhealthy": {"gpu": ["A"]}}, {"labels": {"zone": "b"}}])
@pytest.mark.parametrize(
    ("priority", "said", "due"), [(0, "!t1 !t2", []), (0, "", []), (1, "!t1", ["preempts-for-a-purpose"])]
)
def test_a_victim_that_its_node_might_have_evicted_may_have_held_the_quota(h, change, priority, said, due):
    first = {"id": "n1", "resources": {"cpu": 1, "gpu": ["A", "B"]}, "labels": {"zone": "a"}}
    holder = h.submit("t2", gpu=1, queue="a", priority=priority)
    holder["task"]["constraints"] = [{"label": "zone", "op": "==", "value": "a"}]
    steps = [
        ({"event": "node", "node": first}, ""),
        (h.quotas(a={"limit": {"gpu": 1}}), ""),
        (h.submit("t1", cpu=1, queue="a"), "t1@n1"),
        (holder, "t1@n1 t2@n1:A"),
        ({"event": "node", "node": first | change}, "t1@n1 t2@n1:A"),
        (h.node("n2", cpu=1, gpu=["C"]), "t1@n1 t2@n1:A"),
        (h.submit("t3", cpu=1, gpu=1, queue="a", priority=1), f"t1@n2 t2 t3@n1:B {said}"),
    ]
    assert h.broken(steps, node_update="either")[:1] == due


def test_a_system_may_be_unable_to_free_devices(h):
    steps = [
        (h.node("n1", gpu=["A"]), ""),
        (h.submit("t1", gpu=1), "t1@n1:A"),
        (h.submit("t2", gpu=1, priority=1), "t1@n1:A t2"),
    ]
    assert h.broken(steps) == ["preempts-when-it-can"]
    assert h.broken(steps, preempts_for_devices=False) == []


def test_a_system_may_evict_nothing_for_a_task_that_reserves_nothing(h):
    node = {"event": "node", "node": {"id": "n1", "resources": {"cpu": 2}, "max_tasks": 1}}
    full = [(node, ""), (h.submit("t1", cpu=1), "t1@n1")]
    empty, other = ([*full, (h.submit("t2", cpu=cpu, priority=1), "t1@n1 t2")] for cpu in (0, 1))
    assert h.broken(empty) == h.broken(other, preempts_for_slots=False) == ["preempts-when-it-can"]
    assert h.broken(empty, preempts_for_slots=False) == []


@pytest.mark.parametrize(
    ("own", "theirs", "seen", "due"),
    [
        (1, 1, "t1@n1 t2 t3@n1 !t2", []),
        (1, 1, "t1@n1 t2@n1 t3", ["preempts-when-it-can"]),
        (0, 1, "t1@n1 t2@n1 t3", []),
        (0, 1, "t1@n1 t2 t3@n1 !t2", ["preempts-lawful-victims"]),
        (1, 2, "t1@n1 t2@n1 t3", []),
        (1, 2, "t1@n1 t2 t3@n1 !t2", ["preempts-lawful-victims"]),
    ],
)
def test_a_queue_takes_back_only_what_it_lent(h, own, theirs, seen, due):
    steps = [
        (h.node("n1", cpu=2), ""),
        (h.quotas(a={"guarantee": {"cpu": own}}, b={"guarantee": {"cpu": theirs}}), ""),
        (h.submit("t1", cpu=1, queue="b"), "t1@n1"),
        (h.submit("t2", cpu=1, queue="b"), "t1@n1 t2@n1"),
        (h.submit("t3", cpu=1, queue="a"), seen),
    ]
    assert h.broken(steps) == due


def test_a_task_that_a_smaller_node_evicted_is_no_victim_of_what_follows(h):
    steps = [
        (h.node("n1", cpu=4), ""),
        (h.submit("t1", cpu=2, priority=1), "t1@n1"),
        (h.submit("t2", cpu=2), "t1@n1 t2@n1"),
        (h.submit("t3", cpu=3, priority=1), "t1@n1 t2@n1 t3"),
        (h.node("n1", cpu=3), "t3@n1 t1 t2 !t2"),
    ]
    assert h.broken(steps) == []


def test_a_lender_may_take_the_room_that_a_borrower_made_for_itself(h):
    steps = [
        (h.quotas(a={"guarantee": {"cpu": 2}}, b={"guarantee": {"cpu": 1}}), ""),
        (h.submit("t1", cpu=2, queue="b"), "t1@x"),
        (h.submit("t2", cpu=1, queue="a", priority=1), "t1@x t2@x"),
        (h.submit("t3", cpu=2, queue="a", priority=1), "t1@x t2@x t3"),
        (h.submit("t4", cpu=1, queue="b"), "t1@x t2@x t3 t4"),
        (h.submit("t5", cpu=1, queue="a"), "t2@x t4@x t5@x t1 t3 !t1 !t5"),
    ]
    assert h.broken(steps, nodes=False, borrowing="guaranteed", preempts_within="queue") == []
