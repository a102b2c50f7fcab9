import pytest

from fitlaws.core import codec
from fitlaws.core.registry import read_case
from fitlaws.domains.cluster.history.answers import Observations

HALF = 2**62


def node(name, **fields):
    return {"event": "node", "node": {"id": name, "resources": {}, **fields}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


def seen(*pending, **running):
    return {"running": {name: {"node": where} for name, where in running.items()}, "pending": list(pending)}


def strains_of(*steps):
    events, answer = zip(*steps, strict=True)
    case = read_case({"op": "history", "events": list(events)})
    return case.operation.old_traits(case, codec.read(list(answer), Observations))


@pytest.mark.parametrize(
    ("shrunk", "wanted", "expected"),
    [
        ({"resources": {"gpu": 1}}, {"gpu": 1}, {"overcommit-in-demand"}),
        ({"resources": {"gpu": 2}, "reserved": {"gpu": 1}}, {"gpu": 1}, {"overcommit-in-demand"}),
        ({"resources": {"gpu": 2}, "max_tasks": 1}, {"cpu": 1}, {"overcommit-in-demand"}),
        ({"resources": {"gpu": 1}}, {"gpu": 0}, {"overcommit-in-demand"}),
        ({"resources": {"gpu": 1}}, {"cpu": 1}, set()),
        ({"resources": {"gpu": 2}}, {"gpu": 1}, set()),
    ],
)
def test_overcommit_counts_only_in_what_a_waiting_task_names(shrunk, wanted, expected):
    assert expected == strains_of(
        (node("n1", resources={"gpu": 2}), seen()),
        (submit("t0", gpu=1), seen(t0="n1")),
        (submit("t1", gpu=1), seen(t0="n1", t1="n1")),
        (node("n1", **shrunk), seen(t0="n1", t1="n1")),
        (submit("t2", **wanted), seen("t2", t0="n1", t1="n1")),
    )


@pytest.mark.parametrize(("second", "expected"), [(HALF - 1, set()), (HALF, {"capacity-past-63-bits"})])
def test_capacity_is_summed_over_nodes(second, expected):
    first = node("n1", resources={"gpu": HALF})
    assert strains_of((first, seen()), (node("n2", resources={"gpu": second}), seen())) == expected


def test_a_task_that_starts_at_once_has_waited():
    assert {"waiting-past-63-bits"} == strains_of(
        (node("n1", resources={"gpu": HALF}), seen()),
        (submit("t1", gpu=HALF + 1), seen("t1")),
        (submit("t2", gpu=HALF), seen("t1", t2="n1")),
    )


def test_a_resize_counts_towards_what_runs():
    assert {"running-past-63-bits"} == strains_of(
        (node("n1", resources={"gpu": 2}), seen()),
        (submit("t1", gpu=1), seen(t1="n1")),
        (submit("t2", gpu=1), seen(t1="n1", t2="n1")),
        ({"event": "resize", "task": "t1", "reservation": {"gpu": 2**63 - 1}}, seen(t1="n1", t2="n1")),
    )


@pytest.mark.parametrize(("gpu", "expected"), [(["A"], {"device-in-overhead"}), (1, set())])
def test_overhead_counts_as_a_device_only_where_the_kind_has_ids(gpu, expected):
    parts = [{"phase": "main", "reservation": {}}, {"phase": "overhead", "reservation": {"gpu": 1}}]
    assert expected == strains_of(
        (node("n1", resources={"gpu": gpu}), seen()),
        ({"event": "submit", "task": {"id": "t1", "parts": parts}}, seen("t1")),
    )
