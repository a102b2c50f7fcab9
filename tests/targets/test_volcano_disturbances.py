"""Each disturbance reaches Volcano's cache, and the laws accept what it does then."""

from functools import partial

import pytest

from fitlaws.targets.volcano import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]

NODE, A, B = "node n1 cpu=1", "submit a cpu=1", "submit b cpu=1"


@pytest.fixture
def play(who_runs):
    return partial(who_runs, TARGET)


def test_no_session_runs_within_a_burst(play):
    assert [play(NODE, *it)[-1] for it in ([A, "cancel a"], [f"{A}; cancel a"])] == ["a@n1", ""]


def test_a_cancelled_pod_holds_its_room_and_a_failed_one_does_not(play):
    assert play(NODE, A, B, "cancel a", "fail a", "fail b", "submit c cpu=1")[3:] == [
        "a@n1",
        "b@n1",
        "",
        "c@n1",
    ]


@pytest.mark.parametrize(("how", "after"), [("failed-call", ""), ("crash", ""), ("lost-reply", "a@n1")])
def test_a_spoilt_call_is_used_up_and_the_pod_runs(play, how, after):
    """Only a second call can hang, and after a lost reply there is none."""
    assert play(NODE, f"disturb {how}", "disturb slow-call", A, "recover")[3:] == [after, "a@n1"]


@pytest.mark.parametrize(("how", "after"), [("crash", "a@n1 b@n1"), ("failed-call", "b@n1")])
def test_a_crash_ends_the_call_that_hangs(play, how, after):
    assert play("node n1 cpu=2", "disturb slow-call", A, f"disturb {how}", B, "recover")[4] == after


@pytest.mark.parametrize("how", ["late-news", "reordered-news", "lost-news"])
def test_an_end_is_not_known_until_the_recovery(play, how):
    assert play(NODE, A, B, f"disturb {how}", "finish a", "recover")[4:] == ["", "b@n1"]


@pytest.mark.parametrize(("how", "after"), [("late-news", ""), ("reordered-news", "a@n1")])
def test_news_of_a_pod_can_overtake_that_of_a_node(play, how, after):
    assert play(NODE, f"disturb {how}", "node n1 cpu=0", A, "recover")[-1] == after


@pytest.mark.parametrize(("how", "after"), [("late-news", "a@n1"), ("lost-news", "")])
def test_a_new_list_skips_what_came_and_went(play, how, after):
    assert play("node n1 cpu=0", A, f"disturb {how}", NODE, "node n1 cpu=0", "recover")[-1] == after


def test_objects_that_are_listed_again_are_charged_once(play):
    assert (
        play("node n1 cpu=2", "disturb repeated-news", A, "recover", B, "submit c cpu=1")[-1] == "a@n1 b@n1"
    )


def test_a_pod_that_was_bound_to_a_node_that_had_gone_is_replaced(play):
    assert play(NODE, "disturb slow-call", A, "remove n1", "node n2 cpu=1", "recover")[-1] == "a@n2"


def test_work_from_outside_keeps_to_its_node(play):
    seen = play('bound a cpu=1 node="n1"', NODE, "node n2 cpu=1", 'pinned b cpu=1 node="n1"', "finish a")
    assert seen[3:] == ["a@n1", "b@n1"]
