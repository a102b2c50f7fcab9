import json
import os
import subprocess
from pathlib import Path

import pytest

from fitlaws.targets.luigi import TARGET

pytestmark = pytest.mark.target

REPRODUCER = Path(__file__).parents[2] / "reproducers" / "luigi" / "busy_worker_is_not_counted.py"
RECOVER = {"event": "recover"}


def limits(**resources):
    return {"event": "node", "node": {"id": "n", "resources": resources}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation or {"db": 1}}}


def about(task, event):
    return {"event": event, "task": task}


def disturb(how):
    return {"event": "disturb", "how": how}


def spoilt(how):
    return [(limits(db=1), "", ""), (disturb(how), "", ""), (submit("a"), "", "a")]


# Each step: the event, then who runs, then who waits.
FULL = [(limits(db=1), "", ""), (submit("a"), "a", ""), (submit("b"), "a", "b")]
HISTORIES = {
    "burst": [
        (limits(db=1), "", ""),
        ({"event": "burst", "events": [submit("a"), limits(db=0)]}, "", "a"),
    ],
    "fail": [*FULL, (about("a", "fail"), "b", "")],
    "failed-call": [*spoilt("failed-call"), (limits(db=0), "", "a"), (RECOVER, "", "a")],
    # The task was granted before the pool shrank, so the worker that asks again is given it again.
    "lost-reply": [*spoilt("lost-reply"), (limits(db=0), "a", ""), (RECOVER, "a", "")],
    "crash": [*spoilt("crash"), (limits(db=0), "a", ""), (RECOVER, "a", "")],
    "slow-call": [*spoilt("slow-call"), (submit("b"), "", "a b"), (RECOVER, "a", "b")],
    "slow-call-of-a-task-that-ends": [
        *spoilt("slow-call"),
        (submit("b"), "", "a b"),
        (about("a", "finish"), "", "a b"),
        (RECOVER, "b", ""),
    ],
    "late-news": [
        *FULL,
        (disturb("late-news"), "a", "b"),
        (about("a", "finish"), "", "a b"),
        (RECOVER, "b", ""),
    ],
    "reordered-news": [
        (limits(db=1), "", ""),
        (disturb("reordered-news"), "", ""),
        (submit("a"), "", ""),
        (submit("b"), "", ""),
        (submit("c"), "", ""),
        (RECOVER, "a", "b c"),  # The first to ask, before the others have asked once.
        (about("a", "finish"), "c", "b"),
    ],
    "repeated-news": [
        (limits(db=1), "", ""),
        (disturb("repeated-news"), "", ""),
        (submit("a"), "a", ""),
        (submit("b"), "a", "b"),
        (about("a", "fail"), "b", ""),
        (RECOVER, "b", ""),
    ],
    "lost-news": [
        *FULL,
        (disturb("lost-news"), "a", "b"),
        (about("a", "finish"), "", "a b"),
        (RECOVER, "b", ""),
    ],
    "stray-news": [*FULL, (about("a", "misreport"), "a", "b")],
    "bound": [
        ({**submit("a"), "event": "bound", "node": "n"}, "a", ""),
        (limits(db=1), "a", ""),
        (submit("b"), "a", "b"),
        ({**submit("c"), "event": "bound", "node": "n"}, "a c", "b"),
        (about("a", "finish"), "c", "b"),
        (about("c", "finish"), "b", ""),
    ],
    "busy-worker-is-not-counted": [
        (limits(write=1, query=1), "", ""),
        (submit("a", write=1), "a", ""),
        (submit("b", write=1, query=1), "a", "b"),
        (submit("c", query=1), "a c", "b"),
        (about("c", "finish"), "a", "b"),
        (disturb("lost-news"), "a", "b"),
        (RECOVER, "a", "b"),
        (submit("d", query=1), "a", "b d"),
    ],
}
# Prints each status that the scheduler is told.
LISTENS = """
import runpy, sys
from luigi.scheduler import Scheduler

def add_task(self, real=Scheduler.add_task, **it):
    print(it["worker"], it["task_id"], it["status"], file=sys.stderr)
    real(self, **it)

Scheduler.add_task = add_task
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def play(histories, *prelude):
    launch = TARGET.prepare(None, print)
    python, *script = launch.argv
    requests = [{"id": 1, "op": "history", "events": [step[0] for step in it]} for it in histories]
    lines, env = "\n".join(map(json.dumps, requests)), {**os.environ, **launch.env}
    return subprocess.run(
        [python, *prelude, *script], input=lines, text=True, env=env, capture_output=True, check=True
    )


@pytest.fixture(scope="module")
def answers():
    lines = play(HISTORIES.values()).stdout.splitlines()
    return {name: json.loads(it)["result"] for name, it in zip(HISTORIES, lines, strict=True)}


@pytest.mark.parametrize("name", HISTORIES)
def test_what_a_disturbance_does(answers, name):
    seen = [(" ".join(sorted(it["running"])), " ".join(sorted(it["pending"]))) for it in answers[name]]
    assert seen == [step[1:] for step in HISTORIES[name]]


@pytest.mark.parametrize(
    ("name", "then"),
    [
        (
            "repeated-news",
            ["worker-0 a FAILED", "worker-0 a PENDING", "worker-1 b PENDING", "worker-0 a FAILED"],
        ),
        ("stray-news", ["visitor-1 a DONE"]),
        ("lost-news", []),
    ],
)
def test_the_reports_behind_news_that_changes_nothing(name, then):
    heard = play([HISTORIES[name]], "-c", LISTENS).stderr.splitlines()
    assert heard == ["worker-0 a PENDING", "worker-1 b PENDING", *then]


def test_the_fault_shows_with_real_workers_without_fitlaws():
    python = TARGET.prepare(None, print).argv[0]
    assert subprocess.check_output([python, REPRODUCER], text=True).startswith("REPRODUCED")
