"""Preemption, gangs and shares reach kube-scheduler, and the laws accept what it does with them."""

import pytest

import fitlaws
from fitlaws.targets.kubernetes import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]


def node(name, resources, **fields):
    return {"event": "node", "node": {"id": name, "resources": resources, **fields}}


def task(name, reservation, **fields):
    return {"id": name, "reservation": reservation, **fields}


def submit(name, reservation, **fields):
    return {"event": "submit", "task": task(name, reservation, **fields)}


def gang(name, least, *tasks):
    return {"event": "gang", "gang": {"id": name, "min": least, "tasks": list(tasks)}}


def finish(name):
    return {"event": "finish", "task": name}


@pytest.fixture
def play(ask_shim):
    def observations(*events):
        fitlaws.assert_conforms({"op": "history", "events": list(events)}, "kubernetes")
        return ask_shim(TARGET, op="history", events=events)

    return observations


def test_the_least_important_victims_go_and_come_back(play):
    *_, preempted, restarted, finished = play(
        node("n1", {"cpu": 4}),
        submit("low", {"cpu": 2}),
        submit("lower", {"cpu": 2}),
        node("n2", {"cpu": 4}),
        submit("middle", {"cpu": 4}, priority=1),
        submit("high", {"cpu": 3}, priority=2),
        {"event": "restart"},
        finish("high"),
    )
    assert sorted(preempted["preempted"]) == sorted(preempted["pending"]) == ["low", "lower"]
    assert (preempted["running"]["high"]["node"], "preempted" in restarted) == ("n1", False)
    assert sorted(finished["running"]) == ["low", "lower", "middle"]


def test_a_gang_starts_and_is_preempted_whole_unless_it_is_elastic(play):
    three = {"cpu": 3}
    seen = play(
        node("n1", {"cpu": 4}),
        gang("rigid", 2, task("a", three), task("b", three)),
        node("n1", {"cpu": 6}),
        submit("urgent", {"cpu": 1}, priority=1),
        gang("elastic", 1, task("c", three), task("d", three)),
    )
    assert [len(it["running"]) for it in seen] == [0, 0, 2, 1, 2]
    assert sorted(seen[3]["preempted"]) == ["a", "b"]
    assert set(seen[4]["pending"]) in ({"a", "b", "c"}, {"a", "b", "d"})


@pytest.mark.parametrize(
    "share", [{"reservation": {"gpu": 0.4}}, {"reservation": {"gpu": 1}, "device_memory": {"gpu": 4}}]
)
def test_shares_fill_a_device_and_keep_whole_use_out(play, share):
    seen = play(
        node("n1", {"gpu": ["A"]}, device_memory={"gpu": 10}),
        *(submit(name, **share) for name in "abc"),
        submit("whole", {"gpu": 1}),
        {"event": "restart"},
        *map(finish, "abc"),
    )
    running = [sorted(it["running"]) for it in seen[5:]]
    assert running == [["a", "b"], ["b", "c"], ["c"], ["whole"]]
    assert seen[2]["running"]["b"]["assignment"] == {"gpu": ["A"]}


def test_a_victim_claims_its_share_again(play):
    wants = {"cpu": 1, "gpu": 0.5}
    *_, preempted, finished = play(
        node("n1", {"cpu": 1, "gpu": ["A"]}),
        submit("low", wants),
        submit("high", {"cpu": 1}, priority=1),
        finish("high"),
    )
    assert preempted["preempted"] == ["low"]
    assert finished["running"]["low"]["assignment"] == {"cpu": 1, "gpu": ["A"]}
