"""Each disturbance reaches kube-scheduler, and the laws accept what it does then."""

import pytest

import fitlaws
from fitlaws.targets.kubernetes import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]

RECOVER = {"event": "recover"}


def node(name="n1", **resources):
    return {"event": "node", "node": {"id": name, "resources": resources or {"cpu": 1}}}


def submit(name, event="submit", priority=0, **reservation):
    return {
        "event": event,
        "task": {"id": name, "reservation": reservation or {"cpu": 1}, "priority": priority},
    }


def end(name, event="finish"):
    return {"event": event, "task": name}


def disturb(how):
    return {"event": "disturb", "how": how}


def burst(*events):
    return {"event": "burst", "events": list(events)}


@pytest.fixture
def play(ask_shim):
    """Who runs after each event, as `task@node`."""

    def running(*events):
        fitlaws.assert_conforms({"op": "history", "events": list(events)}, "kubernetes")
        return [
            " ".join(f"{name}@{place['node']}" for name, place in sorted(seen["running"].items()))
            for seen in ask_shim(TARGET, op="history", events=events)
        ]

    return running


def test_a_burst_gives_the_scheduler_no_time_to_bind(play):
    events = submit("a"), end("a", "cancel")
    assert (play(node(), *events)[-1], play(node(), burst(*events))[-1]) == ("a@n1", "")


def test_a_cancelled_pod_holds_its_room_even_against_a_preemptor(play):
    events = submit("a"), submit("b"), end("b", "cancel"), end("a", "cancel"), submit("c", priority=1)
    assert play(node(), *events, end("a"), end("c"))[1:] == ["a@n1"] * 5 + ["c@n1", ""]


def test_a_failed_pod_stays_in_the_api_and_holds_nothing(play):
    events = submit("a", cpu=1, gpu=1), submit("b", cpu=1, gpu=1), end("a", "fail"), {"event": "restart"}
    seen = play(node(cpu=1, gpu=["A"]), *events, end("b"), submit("c", cpu=1, gpu=1))
    assert seen[2:] == ["a@n1", "b@n1", "b@n1", "", "c@n1"]


@pytest.mark.parametrize("how", ["failed-call", "lost-reply", "crash"])
def test_a_spoilt_call_is_used_up_and_the_pod_runs(play, how):
    """Only a second call can hang, and after a lost reply there is none."""
    seen = play(node(), disturb(how), disturb("slow-call"), submit("a"), RECOVER, submit("b"))
    assert seen[3:] == ["a@n1" if how == "lost-reply" else "", "a@n1", "a@n1"]


@pytest.mark.parametrize(("how", "after"), [("crash", "a@n1 b@n1"), ("failed-call", "b@n1")])
def test_a_crash_ends_the_call_that_hangs(play, how, after):
    assert (
        play(node(cpu=2), disturb("slow-call"), submit("a"), disturb(how), submit("b"), RECOVER)[4] == after
    )


def test_a_slow_binding_keeps_its_room_and_fails_if_the_pod_has_gone(play):
    slow = node(), disturb("slow-call"), submit("a"), submit("b")
    assert play(*slow, RECOVER)[2:] == ["", "", "a@n1"]
    assert play(*slow, end("a", "cancel"), RECOVER)[4:] == ["b@n1", "b@n1"]


@pytest.mark.parametrize("how", ["late-news", "reordered-news", "lost-news"])
def test_an_end_is_not_known_until_the_recovery(play, how):
    assert play(node(), submit("a"), submit("b"), disturb(how), end("a"), RECOVER)[4:] == ["", "b@n1"]


@pytest.mark.parametrize(("how", "after"), [("late-news", ""), ("reordered-news", "a@n1")])
def test_news_of_a_pod_can_overtake_that_of_a_node(play, how, after):
    assert play(node(), disturb(how), node(cpu=0), submit("a"), RECOVER)[-1] == after


@pytest.mark.parametrize(("how", "after"), [("late-news", "a@n1"), ("lost-news", "")])
def test_a_new_list_skips_what_came_and_went(play, how, after):
    assert play(node(cpu=0), submit("a"), disturb(how), node(), node(cpu=0), RECOVER)[-1] == after


def test_objects_that_are_listed_again_are_charged_once(play):
    events = disturb("repeated-news"), submit("a"), RECOVER, submit("b"), submit("c")
    assert play(node(cpu=2), *events)[2:] == ["a@n1", "a@n1", "a@n1 b@n1", "a@n1 b@n1"]


def test_a_pinned_pod_waits_for_its_own_node(play):
    seen = play(node(), submit("a"), node("n2"), submit("b", "pinned") | {"node": "n1"}, end("a"))
    assert seen[3:] == ["a@n1", "b@n1"]


def test_a_pod_that_is_bound_before_its_node_is_charged(play):
    seen = play(submit("a", "bound") | {"node": "n1"}, submit("b"), node(), end("a"))
    assert seen[2:] == ["a@n1", "b@n1"]


def test_time_passes_while_a_gangs_deleted_pod_is_bound_again_and_again(ask_shim):
    members = [submit(name, vram=1)["task"] for name in ("t1", "t2", "t3")]
    gang = {"event": "gang", "gang": {"id": "g1", "min": 2, "tasks": members}}
    events = [node(gpu=0, vram=0), gang, submit("t4", gpu=1), disturb("repeated-news"), node(vram=0)]
    events += [node(vram=1), submit("t5", gpu=1, fpga=4, vram=1), RECOVER, disturb("lost-news")]
    events += [
        node(vram=1, gpu=9),
        end("t3", "fail"),
        submit("t8", gpu=5),
        node(vram=9, gpu=9, fpga=1),
        RECOVER,
    ]
    for _ in range(20):  # It takes the new list of nodes to come before that of pods.
        assert {"t1", "t2"} <= set(ask_shim(TARGET, op="history", events=events)[-1]["running"])
