"""Each disturbance, and each habit of a user, changes what SwarmKit is seen to do."""

import json
import subprocess

import pytest

from fitlaws.targets import swarmkit, swarmkit_jobs, swarmkit_updates

pytestmark = pytest.mark.target

RESTART, RECOVER = {"event": "restart"}, {"event": "recover"}


def node(name="n1", cpu=1, **more):
    return {"event": "node", "node": {"id": name, "resources": {"cpu": cpu}, **more}}


def submit(name, cpu=1):
    return {"event": "submit", "task": {"id": name, "reservation": {"cpu": cpu}}}


def pinned(name, home):
    return {**submit(name), "event": "pinned", "node": home}


def tell(event, task):
    return {"event": event, "task": task}


def disturb(how):
    return {"event": "disturb", "how": how}


def burst(*events):
    return {"event": "burst", "events": events}


# Each step is an event, the tasks that then run, and those that wait.
SERVICES = {
    "a burst falls in one batch": [
        (submit("a"), "", "a"),
        (burst(node(), node(availability="pause")), "", "a"),
        (node(), "a@n1", ""),
    ],
    "a cancelled task holds its room until it stops": [
        (node(), "", ""),
        (submit("a"), "a@n1", ""),
        (burst(submit("b"), submit("c")), "a@n1", "b c"),
        (tell("cancel", "a"), "a@n1", "b c"),
        (tell("cancel", "b"), "a@n1", "c"),
        (tell("finish", "a"), "c@n1", ""),
    ],
    "a failed task is not tried again": [
        (burst(node(), submit("a")), "a@n1", ""),
        (submit("b"), "a@n1", "b"),
        (tell("fail", "a"), "b@n1", ""),
        (tell("fail", "b"), "", ""),
        (RESTART, "", ""),
    ],
    "a failed write is rolled back, and only the next change retries it": [
        (disturb("failed-call"), "", ""),
        (burst(node(), submit("a")), "", "a"),
        (RECOVER, "", "a"),
        (submit("b", cpu=2), "a@n1", "b"),
    ],
    # The second trouble is used up only if a new leader has to assign the task again.
    "a crash loses the assignment": [
        (disturb("crash"), "", ""),
        (disturb("failed-call"), "", ""),
        (burst(node(), submit("a")), "", "a"),
    ],
    "a new leader may crash as it starts": [
        (burst(node(), submit("a")), "a@n1", ""),
        (disturb("crash"), "a@n1", ""),
        (disturb("crash"), "a@n1", ""),
        (burst(node(cpu=2), tell("cancel", "a")), "a@n1", ""),
        (submit("b"), "b@n1", ""),
    ],
    "a node may come back again and again": [
        (disturb("late-news"), "", ""),
        *[(it, "", "") for it in (node(), {"event": "remove", "node": "n1"}) * 6],
        (burst(node(), submit("a")), "a@n1", ""),
    ],
    # Only a new leader deletes a task that is still stopping.
    "a lost reply keeps the assignment and changes the leader": [
        (burst(node(cpu=2), submit("a")), "a@n1", ""),
        (tell("cancel", "a"), "a@n1", ""),
        (disturb("lost-reply"), "a@n1", ""),
        (disturb("failed-call"), "a@n1", ""),
        (submit("b"), "b@n1", ""),
    ],
    **{
        f"{how} keeps the room taken": [
            (burst(node(), submit("a")), "a@n1", ""),
            (disturb(how), "a@n1", ""),
            (burst(tell("finish", "a"), submit("b")), "a@n1", "b"),
            (RESTART, "a@n1", "b"),
            (RECOVER, "b@n1", ""),
        ]
        for how in ("late-news", "lost-news")
    },
    **{
        f"{how} frees {first} first": [
            (burst(node(), submit("a")), "a@n1", ""),
            (burst(node("n2"), submit("b")), "a@n1 b@n2", ""),
            (disturb(how), "a@n1 b@n2", ""),
            (burst(submit("c"), tell("finish", "a"), tell("finish", "b")), "a@n1 b@n2", "c"),
            (RECOVER, f"c@{first}", ""),
        ]
        for how, first in (("late-news", "n1"), ("reordered-news", "n2"))
    },
    "a repeated report does not revive an evicted task": [
        (disturb("repeated-news"), "", ""),
        (burst(node(cpu=2), submit("a", cpu=2)), "a@n1", ""),
        (burst(node(), submit("b")), "b@n1", ""),
        (RECOVER, "b@n1", ""),
    ],
    "only a task's own node can end it": [
        (burst(node(), submit("a")), "a@n1", ""),
        (burst(tell("misreport", "a"), submit("b")), "a@n1", "b"),
        (tell("finish", "a"), "b@n1", ""),
    ],
    "a global task waits for its node, and then for room": [
        (pinned("a", "n2"), "", "a"),
        (node(), "", "a"),
        (node("n2"), "a@n2", ""),
        (pinned("b", "n2"), "a@n2", "b"),
        (tell("finish", "a"), "b@n2", ""),
        ({"event": "remove", "node": "n2"}, "", ""),
        (node("n2"), "", ""),
    ],
}
JOBS = {
    "a completed job is charged at the node's next update": [
        (burst(node(), submit("a")), "a@n1", ""),
        (submit("b"), "a@n1", "b"),
        (tell("finish", "a"), "b@n1", ""),
        (node(), "", ""),
    ],
    "a job outlasts a drain, and a new leader runs it again once it has failed": [
        (burst(node(), submit("a")), "a@n1", ""),
        (node(availability="drain"), "a@n1", ""),
        (tell("fail", "a"), "", ""),
        (RESTART, "", "a"),
    ],
}
UPDATES = {
    "an update replaces a task that runs, has ended or waits": [
        (burst(node(cpu=2), submit("a")), "a@n1", ""),
        (tell("cancel", "a"), "a@n1", ""),
        (submit("b", cpu=2), "a@n1", "b"),
        (tell("finish", "a"), "b@n1", ""),
        (tell("finish", "b"), "", ""),
        (submit("c", cpu=3), "", "c"),
        (tell("finish", "c"), "", ""),
        (submit("d"), "d@n1", ""),
    ],
    "a task runs again if the one that it replaced outlived it": [
        (burst(node(cpu=3), submit("a"), submit("b")), "a@n1 b@n1", ""),
        (tell("cancel", "a"), "a@n1 b@n1", ""),
        (submit("c"), "a@n1 b@n1 c@n1", ""),
        (burst(tell("finish", "b"), tell("finish", "c")), "a@n1", ""),
        (tell("finish", "a"), "", ""),
        (submit("d"), "c@n1 d@n1", ""),
    ],
    "a waiting task is forgotten until a restart": [
        (burst(submit("a"), submit("b")), "", "a b"),
        (tell("cancel", "b"), "", "a"),
        (node(), "", "a"),
        (RESTART, "a@n1", ""),
    ],
}
STORIES = {
    name: (package.TARGET, steps)
    for package, stories in ((swarmkit, SERVICES), (swarmkit_jobs, JOBS), (swarmkit_updates, UPDATES))
    for name, steps in stories.items()
}


def play(target, events, version=None):
    line = json.dumps({"id": 1, "op": "history", "events": events})
    answer = json.loads(subprocess.check_output(target.prepare(version, print).argv, input=line, text=True))
    assert "result" in answer, answer
    return [
        (
            " ".join(f"{task}@{place['node']}" for task, place in sorted(seen["running"].items())),
            " ".join(sorted(seen["pending"])),
        )
        for seen in answer["result"]
    ]


@pytest.mark.parametrize("story", STORIES)
def test_what_is_seen_after_each_event(story):
    target, steps = STORIES[story]
    assert play(target, [event for event, _, _ in steps]) == [(runs, waits) for _, runs, waits in steps]


@pytest.mark.parametrize(("version", "waits"), [("904c221ac281", "a"), ("e28e8ba9bc83", "")])
def test_an_old_version_keeps_the_task_of_a_removed_job(version, waits):
    assert play(swarmkit_jobs.TARGET, [submit("a"), tell("cancel", "a")], version) == [("", "a"), ("", waits)]


@pytest.mark.parametrize("target", ["swarmkit-jobs", "swarmkit-updates"])
def test_each_variant_is_green_with_its_baseline(check_report, target):
    report = check_report(target, "--cases=100")
    assert (report["checked"], report["findings"]) == (100, [])
