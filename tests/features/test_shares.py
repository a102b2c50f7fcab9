import pytest

from fitlaws.core.registry import read_dialect
from fitlaws.errors import Invalid
from fitlaws.reports.html.bars import bars

UNSAID = {
    "assignments": False,
    "shares": ["fraction"],
    "node_update": "unsupported",
    "health": False,
    "resize": "unsupported",
}


@pytest.fixture
def two(h):
    return [
        (h.node("n1", gpu=["A", "B"]), ""),
        (h.submit("t1", gpu=0.6), "t1@n1:A"),
        (h.submit("t2", gpu=0.6), "t1@n1:A t2@n1:B"),
    ]


@pytest.mark.parametrize(
    ("gpu", "third", "due"),
    [
        (0.6, "t3", []),
        (0.6, "t3@n1:A", ["share-fits-its-device"]),
        (0.6, "t3@n1:AB", ["share-lies-on-one-device"]),
        (0.4, "t3@n1:B", []),
        (0.4, "t3", ["fits-runs"]),
        (1, "t3", []),
        (1, "t3@n1:A", ["share-excludes-whole-use"]),
    ],
)
def test_a_third_task_beside_two_shares(h, two, gpu, third, due):
    assert h.broken([*two, (h.submit("t3", gpu=gpu), f"t1@n1:A t2@n1:B {third}")])[:1] == due


def test_the_reference_leaves_the_third_waiting_until_a_share_comes_back(h, two):
    events = [*(it for it, _ in two), h.submit("t3", gpu=0.6), h.finish("t2")]
    *_, third, ended = h.reference(events)
    assert third["pending"] == ["t3"]
    assert ended["running"]["t3"] == {"node": "n1", "assignment": {"gpu": ["B"]}}
    assert "share-comes-back" in h.broken(
        [*two, (events[3], "t1@n1:A t2@n1:B t3"), (events[4], "t1@n1:A t3")]
    )


def test_23_shares_of_memory_fit_a_card_and_24_do_not(h):
    node = h.node("n1", {"gpu": 46068}, gpu=["A"])
    submits = [h.submit(f"t{it}", gpu=1, device_memory={"gpu": 2000}) for it in range(24)]
    steps = [
        (node, ""),
        *((it, " ".join(f"t{n}@n1:A" for n in range(at + 1))) for at, it in enumerate(submits)),
    ]
    assert (h.broken(steps[:-1]), h.broken(steps)) == ([], ["share-fits-its-device"])
    assert h.reference([node, *submits])[-1]["pending"] == ["t23"]


@pytest.mark.parametrize(
    ("gpu", "third", "due"), [(0.6, "t3@n1", ["share-fits-its-device"]), (0.4, "t3@n1", []), (0.4, "t3", [])]
)
def test_a_system_that_does_not_say_where_shares_lie(h, two, gpu, third, due):
    assert h.broken([*two, (h.submit("t3", gpu=gpu), f"t1@n1 t2@n1 {third}")], **UNSAID) == due
    assert h.broken([two[0], (two[1][0], "t1")], **UNSAID) == ["fits-runs"]


@pytest.mark.parametrize(
    ("memory", "task", "cause"),
    [
        (None, {"gpu": 1.5}, "no fraction may stand for it but a share below 1"),
        (None, {"gpu": 1, "device_memory": {"gpu": 1}}, "nodes need its ids and `device_memory`"),
        ({"gpu": 8}, {"gpu": 2, "device_memory": {"gpu": 1}}, "needs a reservation of gpu=1"),
        (
            {"cpu": 8},
            {"gpu": 1},
            "device_memory.cpu: must be above 0, and of a kind that the node lists as ids",
        ),
    ],
)
def test_a_wrong_share_is_named(h, memory, task, cause):
    with pytest.raises(Invalid, match=cause):
        h.history([h.node("n1", memory, gpu=["A"]), h.submit("t1", **task)])


def test_a_share_goes_only_to_a_system_that_has_its_sort(h, two):
    case = h.history([it for it, _ in two])
    reasons = [
        case.operation.outside(case, read_dialect({"shares": it}, "history"))
        for it in ([], ["memory"], ["fraction"])
    ]
    assert [bool(it) for it in reasons] == [True, True, False]


def test_the_picture_of_a_device_has_the_share_that_preempted(h):
    events = [h.node("n1", gpu=["A"]), h.submit("t1", gpu=0.6), h.submit("t2", gpu=0.5, priority=1)]
    _, device = bars(h.history(events).data, h.reference(events), 2)
    assert [(it.label, it.role) for it in device.amounts[0].pieces] == [
        ("t1: 0.6", "evicted"),
        ("t2: 0.5", "running"),
    ]
