"""What the laws allow a system that lags, and what they still demand of it."""

import re
from itertools import permutations, product

import pytest

from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import MUTANTS, read_dialect
from fitlaws.core.wire import plain
from fitlaws.engine.judge import Judge
from fitlaws.errors import Invalid
from fitlaws_models.disturbances import Bursts

REMOVE = {"event": "remove", "node": "n1"}


def test_a_burst_may_be_scheduled_at_any_point(h):
    start = [(h.node("n1", cpu=2), "")]
    burst = h.burst(h.submit("t1", cpu=2), h.node("n1", cpu=1))
    assert h.broken([*start, (burst, "t1")], node_update="keep") == []
    assert h.broken([*start, (burst, "t1@n1")], node_update="keep") == []
    assert h.broken([*start, (burst, "t1@n1")], node_update="evict") == ["survivors-fit"]
    assert h.broken([*start, (burst, "")], requeue=False) == []
    assert h.broken([*start, (burst, "")], requeue=True) == ["accounts-for-tasks"]


def test_no_order_of_a_burst_excuses_more_than_the_node_ever_had(h):
    burst = h.burst(h.submit("t1", cpu=2), h.node("n1", cpu=3), h.submit("t2", cpu=2))
    steps = [(h.node("n1", cpu=2), ""), (burst, "t1@n1 t2@n1")]
    assert h.broken(steps, node_update="keep") == ["no-overcommit"]


def test_each_kind_may_have_gone_by_another_description(h):
    burst = h.burst(h.submit("t1", cpu=2, disk=1), h.node("n1", cpu=1, disk=2), h.submit("t2", disk=1))
    assert h.broken([(h.node("n1", cpu=2, disk=1), ""), (burst, "t1@n1 t2@n1")], node_update="keep") == []


def test_the_allowance_ends_with_the_burst(h):
    burst = h.burst(h.node("n1", cpu=1), h.node("n1", cpu=1))
    steps = [(h.node("n1", cpu=2), ""), (burst, ""), (h.submit("t1", cpu=2), "t1@n1")]
    assert h.broken(steps, node_update="keep") == ["no-overcommit"]


def test_a_node_that_leaves_and_returns_at_once_may_keep_or_lose_its_tasks(h):
    start = [(h.node("n1", cpu=1), ""), (h.submit("t1", cpu=1), "t1@n1")]
    for seen in ("t1@n1", ""):
        steps = [*start, (h.burst(REMOVE, h.node("n1", cpu=1)), seen)]
        assert h.broken(steps, node_update="keep", requeue=False) == []


def test_a_burst_that_changes_no_node_evicts_nobody(h):
    burst = h.burst(h.node("n1", cpu=2), h.submit("t2", cpu=1))
    steps = [(h.node("n1", cpu=2), ""), (h.submit("t1", cpu=1), "t1@n1"), (burst, "t2@n1")]
    assert h.broken(steps, requeue=False) == ["keeps-what-fits"]


@pytest.mark.parametrize(
    ("cancelled", "stopped", "laws"),
    [
        ("t1@n1 t2", "t2@n1", []),
        ("t1@n1 t2@n1", "t2@n1", ["no-overcommit"]),
        ("t2@n1", "t2@n1", ["stopping-task-holds", "keeps-what-fits"]),
        ("t1@n1 t2", "t2", ["fits-runs", "capacity-returns"]),
    ],
)
def test_a_cancelled_task_holds_its_room_until_it_stops(h, cancelled, stopped, laws):
    start = [(h.node("n1", cpu=1), ""), (h.submit("t1", cpu=1), "t1@n1"), (h.submit("t2", cpu=1), "t1@n1 t2")]
    assert h.broken([*start, (h.about("cancel", "t1"), cancelled), (h.finish("t1"), stopped)]) == laws


def test_a_task_that_is_cancelled_as_it_waits_is_gone(h):
    start = [(h.submit("t1", cpu=1), "t1")]
    assert h.broken([*start, (h.about("cancel", "t1"), "t1")]) == ["cancelled-task-stops"]
    start.append((h.about("cancel", "t1"), ""))
    assert h.broken([*start, (h.node("n1", cpu=1), "")]) == []
    assert h.broken([*start, (h.node("n1", cpu=1), "t1@n1")]) == ["accounts-for-tasks"]


def test_a_stopping_task_that_is_evicted_does_not_wait_again(h):
    start = [(h.node("n1", cpu=1), ""), (h.submit("t1", cpu=1), "t1@n1"), (h.about("cancel", "t1"), "t1@n1")]
    assert h.broken([*start, (REMOVE, ""), (h.finish("t1"), "")]) == []
    assert h.broken([*start, (REMOVE, "t1")]) == ["cancelled-task-stops"]


@pytest.mark.parametrize("how", ["failed-call", "lost-reply", "slow-call", "crash", "late-news"])
def test_progress_is_due_only_after_the_recovery(h, how):
    start = [(h.node("n1", cpu=1), ""), (h.disturb(how), "")]
    law = "recovers-from-news" if how == "late-news" else "recovers-from-calls"
    for meanwhile in ("t1", ""):
        steps = [*start, (h.submit("t1", cpu=1), meanwhile)]
        assert h.broken([*steps, (h.recover, "t1@n1")]) == []
        assert h.broken([*steps, (h.recover, "t1")]) == ["fits-runs", law]
        assert h.broken([*steps, (h.recover, "")]) == ["accounts-for-tasks"]


def test_safety_is_due_before_the_recovery(h):
    steps = [(h.node("n1", cpu=1), ""), (h.submit("t1", cpu=1), "t1@n1"), (h.disturb("lost-news"), "t1@n1")]
    assert h.broken([*steps, (h.submit("t2", cpu=1), "t1@n1 t2@n1")]) == ["no-overcommit"]


def test_a_slow_call_may_not_land_on_room_that_was_given_again(h):
    steps = [(h.node("n1", cpu=1), ""), (h.disturb("slow-call"), ""), (h.submit("t1", cpu=1), "t1")]
    steps += [(h.submit("t2", cpu=1), "t1 t2@n1"), (h.recover, "t1@n1 t2@n1")]
    assert h.broken(steps) == ["no-overcommit"]


def test_old_news_may_be_listed_until_the_recovery(h):
    steps = [(h.node("n1", cpu=1), ""), (h.submit("t1", cpu=1), "t1@n1"), (h.disturb("late-news"), "t1@n1")]
    for event, after in ((h.finish("t1"), ""), (REMOVE, "t1")):
        assert h.broken([*steps, (event, "t1@n1"), (h.recover, after)]) == []
        assert h.broken([*steps, (event, "t1@n1"), (h.recover, "t1@n1")]) == ["accounts-for-tasks"]


def test_a_bound_task_may_overcommit_its_node_and_is_then_charged(h):
    steps = [(h.node("n1", cpu=1), ""), (h.place("bound", "t1", "n1", cpu=2), "t1@n1")]
    assert h.broken([*steps, (h.submit("t2", cpu=1), "t1@n1 t2")], node_update="keep") == []
    assert h.broken([*steps, (h.submit("t2", cpu=1), "t1@n1 t2@n1")], node_update="keep") == [
        "no-overcommit",
        "bound-task-is-charged",
    ]


@pytest.mark.parametrize("early", ["t1", "t1@n1"])
def test_a_bound_task_may_come_before_its_node(h, early):
    steps = [(h.place("bound", "t1", "n1", cpu=1), early), (h.submit("t2", cpu=1), f"{early} t2")]
    assert h.broken([*steps, (h.node("n1", cpu=1), "t1@n1 t2")]) == []
    assert "no-overcommit" in h.broken([*steps, (h.node("n1", cpu=1), "t1@n1 t2@n1")])
    assert h.broken([*steps, (h.node("n1", cpu=1), "t1 t2@n1")], node_update="keep") == [
        "placed-task-stays-put"
    ]


def test_a_system_that_lags_need_not_know_of_a_bound_task(h):
    burst = h.burst(h.place("bound", "t1", "n1", cpu=1), h.submit("t2", cpu=1))
    assert h.broken([(h.node("n1", cpu=1), ""), (burst, "t1@n1 t2@n1")]) == []


@pytest.mark.parametrize(
    ("wanted", "seen", "laws"),
    [
        (1, "t1@n1", []),
        (1, "t1", ["fits-runs"]),
        (1, "", ["accounts-for-tasks"]),
        (2, "t1", []),
        (2, "", []),
        (2, "t1@n2", ["placed-task-stays-put"]),
        (2, "t1@n1", ["no-overcommit"]),
    ],
)
def test_a_pinned_task_runs_on_its_node_if_it_fits(h, wanted, seen, laws):
    nodes = [(h.node("n1", cpu=1), ""), (h.node("n2", cpu=2), "")]
    assert h.broken([*nodes, (h.place("pinned", "t1", "n1", cpu=wanted), seen)]) == laws


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        (lambda h: [h.burst(h.submit("t1"))], "events[0].events: a burst needs two events"),
        (lambda h: [h.burst(h.submit("t1"), {"event": "restart"})], "events[0].events[1]: a restart event"),
        (lambda h: [h.burst(h.submit("t1"), h.submit("t1"))], "events[0].events[1].task.id"),
        (lambda h: [h.recover], "no `disturb` to recover from"),
        (lambda h: [h.disturb("slow-cal")], "did you mean 'slow-call'"),
        (lambda h: [h.disturb("late-news"), h.disturb("lost-news")], "disturbed already"),
        (lambda h: [h.disturb("crash"), h.quotas(a={})], "a quotas event cannot come between"),
        (lambda h: [h.about("cancel", "t1")], "'t1' has not been submitted"),
        (lambda h: [h.node("n1", gpu=["A"]), h.place("bound", "t1", "n1", gpu=1)], "no named kind"),
    ],
)
def test_a_senseless_history_is_refused_with_its_cause(h, events, cause):
    with pytest.raises(Invalid, match=re.escape(cause)):
        h.history(events(h))


@pytest.mark.parametrize("choices", [{}, {"requeue": False}], ids=str)
def test_every_way_of_playing_a_small_burst_is_lawful(h, choices):
    """Each burst of three, with a round of scheduling after any of its events, or none."""
    start = [h.node("n1", cpu=2), h.submit("t1", cpu=1)]
    events = [h.node("n1", cpu=1), h.node("n1", cpu=3), REMOVE, h.finish("t1"), h.about("cancel", "t1")]
    events += [
        h.submit("t2", cpu=2),
        h.place("bound", "t3", "n1", cpu=2),
        h.place("pinned", "t4", "n1", cpu=1),
    ]
    dialects = {"history": read_dialect(plain(Reference.dialect | choices), "history")}
    losing = MUTANTS["evicted-task-lost"].changes if choices else ()
    cases = [h.history([*start, h.burst(*it)]) for it in permutations(events, 3)]
    for rounds in product((False, True), repeat=2):

        class Interleaved(Bursts):
            def take_batch(self, batch, rounds=rounds):
                for event, schedules in zip(batch, [*rounds, False], strict=True):
                    self.apply(event)
                    if schedules:
                        self.schedule()

        verdicts = Judge(ReferenceAdapter(Interleaved, *losing), dialects).judge(cases)
        assert [(it.case.text, it.broken) for it in verdicts if not it.passed] == []


def test_a_task_that_was_heard_of_first_may_hold_its_kinds_back(h):
    first, second = h.submit("t1", nic=1, gpu=1), h.submit("t2", nic=1, gpu=1)
    start, last = (h.node("n1", nic=2, gpu=1), ""), (h.submit("t3", nic=1), "t1@n1 t2 t3")
    assert h.broken([start, (h.burst(first, second), "t1@n1 t2"), last], queue="per-kind") == []
    assert h.broken([start, (first, "t1@n1"), (second, "t1@n1 t2"), last], queue="per-kind") == ["fits-runs"]


@pytest.mark.parametrize("seen", ["t1", ""])
def test_a_pinned_task_whose_node_has_left_may_wait_or_drop_out(h, seen):
    start = [(h.node("n1", cpu=1), ""), (h.place("pinned", "t1", "n1", cpu=1), "t1@n1")]
    assert h.broken([*start, (REMOVE, seen)]) == []
    lag = [(h.disturb("late-news"), "t1@n1"), (REMOVE, ""), (h.node("n2", cpu=1), "")]
    assert h.broken([*start, *lag, (h.recover, seen)]) == []


def test_a_task_that_is_stopping_need_not_be_evicted_too(h):
    start = [(h.node("n1", cpu=2), ""), (h.submit("t1", cpu=2), "t1@n1"), (h.about("cancel", "t1"), "t1@n1")]
    drained = h.node("n1", cpu=2)
    drained["node"]["availability"] = "drain"
    for change in (h.node("n1", cpu=1), drained):
        assert h.broken([*start, (change, "t1@n1")]) == h.broken([*start, (change, "")]) == []
