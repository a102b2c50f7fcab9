"""Each disturbance reaches YuniKorn's core, and the laws accept what it does then."""

import pytest

from fitlaws.targets.yunikorn import TARGET

pytestmark = pytest.mark.target

NODE, NOTHING, A, B = "node n1 cpu=1", "node n1 cpu=0", "submit a cpu=1", "submit b cpu=1"


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        pytest.param([A, NODE, NOTHING], ["a@n1"], id="a cycle follows each event"),
        pytest.param([A, f"{NODE}; {NOTHING}"], [""], id="but not within a burst"),
        pytest.param([NODE, A, B, "disturb late-news", "finish a", "recover"], ["", "b@n1"], id="a late end"),
        pytest.param(
            [A, "disturb late-news", NODE, NOTHING, "recover"], ["", "a@n1"], id="a cycle follows late news"
        ),
        pytest.param(
            [NODE, A, "disturb late-news", "remove n1", "node n2 cpu=1", "restart"],
            ["a@n2"],
            id="a new core is current",
        ),
        pytest.param(
            [NODE, "disturb repeated-news", A, B, "finish a", "recover", "submit c cpu=1"],
            ["b@n1"] * 3,
            id="repeats",
        ),
        pytest.param(
            ['bound a cpu=1 node="n1"', B, NODE, "finish a"], ["", "a@n1", "b@n1"], id="bound before its node"
        ),
    ],
)
def test_what_runs(who_runs, lines, last):
    assert who_runs(TARGET, *lines)[-len(last) :] == last


@pytest.mark.parametrize(("crash", "after"), [([], "a@n1"), (["disturb crash"], "a@n1 b@n1")])
def test_a_crash_brings_a_new_core(ask_shim, case, crash, after):
    """The old one has a total that is too low, for a known fault, once a huge node has left."""
    lines = [
        "node n1 cpu=1 memory=1",
        f"node n2 memory={2**63 - 1}",
        "remove n2",
        "submit b memory=1",
        *crash,
        A,
    ]
    *_, last = ask_shim(TARGET, **case(*lines))
    assert " ".join(f"{it}@n1" for it in sorted(last["running"])) == after


def test_a_member_that_ends_while_it_replaces_its_placeholder_is_given_back(ask_shim, case):
    tasks = [
        {"id": name, "reservation": {kind: 1}} for name, kind in (("a", "cpu"), ("b", "cpu"), ("c", "nic"))
    ]
    events = case("node n1 cpu=1 nic=1", "disturb late-news", "finish b", "finish a", "recover")["events"]
    gang = {"event": "gang", "gang": {"id": "g", "min": 3, "tasks": tasks}}
    *_, last = ask_shim(TARGET, op="history", events=[gang, *events])
    assert list(last["running"]) == ["c"]
