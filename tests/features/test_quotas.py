import pytest

from fitlaws.errors import Invalid


@pytest.mark.parametrize(("seen", "due"), [("t1@n1 t2", []), ("t1@n1 t2@n1", ["quota-limit-holds"])])
def test_a_parent_limits_its_children_together(h, seen, due):
    tree = h.quotas(a={"limit": {"cpu": 10}}, b={"parent": "a"}, c={"parent": "a"})
    steps = [(h.node("n1", cpu=99), ""), (tree, ""), (h.submit("t1", cpu=9, queue="b"), "t1@n1")]
    assert h.broken([*steps, (h.submit("t2", cpu=2, queue="c"), seen)]) == due


@pytest.mark.parametrize(
    ("limit", "seen", "due"),
    [
        ({"gpu": 0}, "t1", []),
        ({"gpu": 0}, "t1@n1", ["quota-limit-holds", "quota-zero-is-not-absent"]),
        ({"cpu": 0}, "t1@n1", []),
        ({"cpu": 0}, "t1", ["fits-runs", "quota-fits-runs", "quota-zero-is-not-absent"]),
        ({}, "t1", ["fits-runs", "quota-fits-runs"]),
    ],
)
def test_zero_absent_and_unlimited_stay_apart(h, limit, seen, due):
    steps = [(h.node("n1", gpu=1), ""), (h.quotas(a={"limit": limit}), "")]
    assert h.broken([*steps, (h.submit("t1", gpu=1, queue="a"), seen)]) == due


def test_quota_comes_back(h):
    steps = [
        (h.node("n1", cpu=9), ""),
        (h.quotas(a={"limit": {"cpu": 1}}), ""),
        (h.submit("t1", cpu=1, queue="a"), "t1@n1"),
        (h.submit("t2", cpu=1, queue="a"), "t1@n1 t2"),
    ]
    assert h.broken([*steps, (h.finish("t1"), "t2@n1")]) == []
    assert "quota-comes-back" in h.broken([*steps, (h.finish("t1"), "t2")])


@pytest.mark.parametrize(
    ("update", "seen", "due"),
    [("keep", "t1@n1", []), ("either", "t1", []), ("keep", "t1", ["keeps-what-fits"])],
)
def test_a_lowered_limit_evicts_only_where_the_dialect_lets_it(h, update, seen, due):
    steps = [(h.node("n1", cpu=9), ""), (h.quotas(a={}), ""), (h.submit("t1", cpu=2, queue="a"), "t1@n1")]
    assert h.broken([*steps, (h.quotas(a={"limit": {"cpu": 1}}), seen)], quota_update=update)[:1] == due


@pytest.mark.parametrize(
    ("cpu", "seen", "due"),
    [(3, "t1@x", []), (3, "t1", ["fits-runs"]), (4, "t1", []), (4, "t1@x", ["quota-limit-holds"])],
)
def test_a_system_without_nodes_lends_only_guarantees(h, cpu, seen, due):
    tree = h.quotas(a={"guarantee": {"cpu": 1}}, b={"guarantee": {"cpu": 2}})
    steps = [(tree, ""), (h.submit("t1", cpu=cpu, queue="a"), seen)]
    assert h.broken(steps, nodes=False, borrowing="guaranteed")[:1] == due


@pytest.mark.parametrize(
    ("queues", "cause"),
    [
        ({"a": {"parent": "b"}, "b": {}}, r"queues\[0\].parent: 'b' is not among the queues before"),
        ({"a": {"guarantee": {"cpu": 2}, "limit": {"cpu": 1}}}, "guarantee.cpu: is above the limit of 'a'"),
        ({"p": {"limit": {"cpu": 1}}, "a": {"parent": "p", "limit": {"cpu": 2}}}, "above the limit of 'p'"),
        ({"p": {}, "a": {"parent": "p", "guarantee": {"cpu": 1}}}, "guarantees within 'p' to 1"),
        ({"a": {}, "b": {"parent": "a"}}, "'t1' must name a queue that has no children"),
        ({}, "must be at least one"),
    ],
)
def test_a_wrong_tree_is_named(h, queues, cause):
    with pytest.raises(Invalid, match=cause):
        h.history([h.quotas(**queues), h.submit("t1", cpu=1, queue="a")])


def test_the_tree_comes_first_and_keeps_its_shape(h):
    with pytest.raises(Invalid, match="names a queue, but there are no quotas"):
        h.history([h.submit("t1", cpu=1, queue="a")])
    with pytest.raises(Invalid, match="before the first task"):
        h.history([h.submit("t1", cpu=1, queue="a"), h.quotas(a={})])
    with pytest.raises(Invalid, match="the same queues"):
        h.history([h.quotas(a={}), h.quotas(b={})])
