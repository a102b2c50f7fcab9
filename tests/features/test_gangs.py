import pytest

from fitlaws.errors import Invalid

TWO, THREE, TIMEOUT = {"cpu": 2}, {"cpu": 3}, {"event": "timeout"}


@pytest.mark.parametrize(
    ("least", "seen", "due"),
    [
        (2, "t1 t2", []),
        (2, "t1@n1 t2", ["gang-starts-together"]),
        (1, "t1 t2@n1", []),
        (1, "t1 t2", ["gang-that-fits-starts"]),
    ],
)
def test_the_minimum_starts_or_none_does(h, least, seen, due):
    assert h.broken([(h.node("n1", cpu=4), ""), (h.gang(least, t1=THREE, t2=THREE), seen)]) == due


def test_a_start_is_demanded_only_if_greed_cannot_fail(h):
    nodes = [(h.node("n1", cpu=3), ""), (h.node("n2", cpu=2), "")]
    packs, alike = h.gang(2, t1=TWO, t2=THREE), h.gang(2, t1=TWO, t2=TWO)
    assert h.broken([*nodes, (packs, "t1 t2")]) == h.broken([*nodes, (packs, "t1@n2 t2@n1")]) == []
    assert h.broken([*nodes, (alike, "t1 t2")]) == ["gang-that-fits-starts"]
    assert h.broken([*nodes, (alike, "t1 t2")], gangs="best-effort") == []


def test_room_is_held_only_as_declared_and_not_for_good(h):
    held = [
        (h.node("n1", cpu=4), ""),
        (h.gang(2, t1=THREE, t2=THREE), "t1 t2"),
        (h.submit("t3", cpu=3), "t1 t2 t3"),
    ]
    assert "gang-holds-nothing" in h.broken(held)
    for rest, lawful in [
        ([], True),
        ([(TIMEOUT, "t3@n1")], True),
        ([(TIMEOUT, "t1 t2 t3@n1")], True),
        ([(TIMEOUT, "t1 t2 t3")], False),
        ([(TIMEOUT, "t3")], False),
        ([(h.finish("t1"), "t2 t3"), (h.finish("t2"), "t3")], False),
    ]:
        broken = h.broken([*held, *rest], gangs_hold_room=True)
        assert broken == [] if lawful else "gang-holds-nothing" in broken


def test_room_that_was_held_before_a_node_shrank_may_be_used(h):
    steps = [
        (h.node("n1", cpu=2), ""),
        (h.gang(2, t1=TWO, t2=TWO), "t1 t2"),
        (h.node("n1", cpu=1), "t1 t2"),
        (h.node("n2", cpu=2), "t1@n1 t2@n2"),
    ]
    assert h.broken(steps, gangs_hold_room=True, node_update="keep") == []
    assert h.broken(steps, node_update="keep")[0] == "no-overcommit"


@pytest.mark.parametrize("seen", ["t1@n1 t2", "t1 t2"])
def test_the_rest_may_stay_or_go_with_an_evicted_member(h, seen):
    steps = [
        (h.node("n1", cpu=4), ""),
        (h.gang(2, t1=TWO, t2=TWO), "t1@n1 t2@n1"),
        (h.node("n1", cpu=2), seen),
    ]
    assert h.broken(steps) == []


def test_a_wrong_gang_is_named(h):
    with pytest.raises(Invalid, match=r"gang\.min: must be from 1 to the number"):
        h.history([h.gang(2, t1=TWO)])
    with pytest.raises(Invalid, match="same queue and priority"):
        h.history([h.gang(1, t1=TWO, t2=TWO | {"priority": 1})])
    with pytest.raises(Invalid, match=r"tasks\[0\].id: 't1' has been submitted before"):
        h.history([h.submit("t1", cpu=1), h.gang(1, t1=TWO)])
