import json
import os
import subprocess

import pytest

from fitlaws.targets.dask import TARGET

pytestmark = pytest.mark.target

RECOVER = {"event": "recover"}


def node(name, gpu):
    return {"event": "node", "node": {"id": name, "resources": {"gpu": gpu}}}


def submit(name, gpu=1):
    return {"event": "submit", "task": {"id": name, "reservation": {"gpu": gpu}}}


def about(task, event):
    return {"event": event, "task": task}


def disturb(how):
    return {"event": "disturb", "how": how}


def burst(*events):
    return {"event": "burst", "events": events}


# Each step: the event, then who runs where, then who waits.
HISTORIES = {
    "burst": [
        (node("n1", 1), "", ""),
        # The message that starts `a` is on its way when the client cancels it.
        (burst(submit("a"), about("a", "cancel"), submit("b")), "a@n1", "b"),
        (about("a", "finish"), "b@n1", ""),
    ],
    "cancel": [
        (node("n1", 1), "", ""),
        (submit("a"), "a@n1", ""),
        (submit("b"), "a@n1", "b"),
        (submit("c"), "a@n1", "b c"),
        (about("b", "cancel"), "a@n1", "c"),
        (about("a", "cancel"), "a@n1", "c"),
        (about("a", "finish"), "c@n1", ""),
    ],
    "fail": [
        (node("n1", 1), "", ""),
        (submit("a"), "a@n1", ""),
        (submit("b"), "a@n1", "b"),
        (about("a", "fail"), "b@n1", ""),
    ],
    "slow-call": [
        (node("n1", 2), "", ""),
        (disturb("slow-call"), "", ""),
        (submit("a"), "", ""),
        (submit("b"), "", ""),  # Behind `a` on the same connection.
        (about("b", "finish"), "", ""),
        (RECOVER, "a@n1", ""),
    ],
    "late-news": [
        (submit("a"), "", "a"),
        (disturb("late-news"), "", "a"),
        (node("n1", 1), "", "a"),
        (node("n2", 1), "", "a"),
        (RECOVER, "a@n1", ""),
    ],
    "reordered-news": [
        (submit("a"), "", "a"),
        (disturb("reordered-news"), "", "a"),
        (node("n1", 1), "", "a"),
        (node("n2", 1), "", "a"),
        (node("n1", 2), "", "a"),
        (node("n2", 3), "", "a"),
        (RECOVER, "a@n2", ""),
        (submit("b", 3), "a@n2", "b"),  # Each worker's own news has kept its order.
        (about("a", "finish"), "b@n2", ""),
    ],
    "stray-news": [
        (node("n1", 1), "", ""),
        (submit("a"), "a@n1", ""),
        (about("a", "misreport"), "a@n1", ""),
        (node("n2", 1), "a@n1", ""),
        (about("a", "misreport"), "a@n1", ""),
    ],
    "pinned": [
        (node("n1", 1), "", ""),
        ({**submit("a"), "event": "pinned", "node": "n1"}, "a@n1", ""),
        (node("n2", 1), "a@n1", ""),
        ({**submit("b"), "event": "pinned", "node": "n1"}, "a@n1", "b"),
        (about("a", "finish"), "b@n1", ""),
    ],
    "stealing": [
        (node("n1", 1), "", ""),
        (submit("a"), "a@n1", ""),
        (submit("b"), "a@n1", "b"),
        (node("n2", 1), "a@n1 b@n2", ""),
    ],
}
TRUSTS_ANY_RUN = """
import runpy, sys
from distributed import Scheduler

real = Scheduler.stimulus_task_erred
Scheduler.stimulus_task_erred = lambda s, **it: real(s, **{**it, "run_id": s.tasks[it["key"]].run_id})
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def play(histories, *prelude):
    launch = TARGET.prepare(None, print)
    python, *script = launch.argv
    requests = [{"id": 1, "op": "history", "events": [step[0] for step in it]} for it in histories]
    answers = subprocess.check_output(
        [python, *prelude, *script],
        input="\n".join(map(json.dumps, requests)),
        text=True,
        env={**os.environ, **launch.env},
    )
    return [list(map(brief, json.loads(it)["result"])) for it in answers.splitlines()]


def brief(seen):
    running = sorted(f"{task}@{it['node']}" for task, it in seen["running"].items())
    return " ".join(running), " ".join(sorted(seen["pending"]))


@pytest.fixture(scope="module")
def answers():
    return dict(zip(HISTORIES, play(HISTORIES.values()), strict=True))


@pytest.mark.parametrize("name", HISTORIES)
def test_what_a_disturbance_does(answers, name):
    assert answers[name] == [step[1:] for step in HISTORIES[name]]


def test_a_scheduler_that_believes_a_stray_report_is_seen_to_give_the_task_up():
    (seen,) = play([HISTORIES["stray-news"][:3]], "-c", TRUSTS_ANY_RUN)
    assert seen[1:] == [("a@n1", ""), ("", "")]
