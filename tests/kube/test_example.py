"""The example scheduler passes, and each fault that is planted in it is caught, shrunk and replayed."""

import pytest

from fitlaws.core.law import Failure

pytestmark = pytest.mark.system

# Each has the old and the new text, the law, and the most events that its case may keep.
FAULTS = {
    "ended-pods-count": ('not in ("Succeeded", "Failed")', 'not in ("Failed",)', "fits-runs", 4),
    "capacity-for-allocatable": ('["allocatable"]', '["capacity"]', "keeps-reserved-share", 2),
    "cordon-ignored": ('node["spec"].get("unschedulable") or ', "", "respects-availability", 2),
    "pods-not-counted": (' | {"pods": "1"}', "", "task-limit", 3),
    "not-in-is-in": (' == (it["operator"] == "In")', "", "constraints-hold|fits-runs", 2),
}
FEW_FEATURES = "dialect = { restart = false, parts = [], disturbances = [], kinds.cpu = { max = 9 } }"


def test_the_example_is_right(command, example):
    run = command("check", example(), "--seed", 1, "--cases", 30, "--timeout", 180, "--json", "report.json")
    assert (run.status, run.report["findings"]) == (0, []), run.out
    assert run.report["targets"][0]["operations"]["history"]["checked"] >= 28


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught_shrunk_and_replayed(command, example, settings, fault):
    old, new, law, events = FAULTS[fault]
    settings(f"patience = 1\n{FEW_FEATURES}")
    faulty = example(old, new)
    run = command("check", faulty, "--seed", 2, "--cases", 30, "--timeout", 180, "--json", "report.json")
    finding = run.report["findings"][0]
    assert finding["law"].removeprefix("history.") in law.split("|"), run.out
    assert (run.status, len(finding["case"]["events"]) <= events) == (1, True), run.out
    assert command("replay", f".fitlaws/cases/{finding['id']}.json", faulty).status == 1


def test_a_slow_scheduler_is_waited_for_however_short_the_patience(example, settings, case, play):
    settings("patience = 0")
    slow = example("        known[uid] = item", "        known[uid] = item; __import__('time').sleep(0.15)")
    history = case(
        "node n1 cpu=1", "submit a cpu=1", "submit b cpu=1", "finish a", "node n1 cpu=0", "submit c cpu=1"
    )
    assert play(slow, history) == [["", "a@n1", "a@n1", "b@n1", "b@n1", "b@n1"]]


def test_a_back_off_is_waited_out(example, case, play):
    backing_off = example(
        "        namespace = pod",
        "        own = pod['metadata']['name']\n"
        "        if 'beacon' not in own and SEEN.setdefault(own, time()) > time() - 2:\n"
        "            continue\n        namespace = pod",
        "Object = dict",
        "from time import time\nSEEN = {}\nObject = dict",
    )
    assert play(backing_off, case("node n1 cpu=1", "submit a cpu=1")) == [["", "a@n1"]]


def test_a_wait_that_does_not_repeat_is_unchecked(example, settings, case, play):
    settings("patience = 0")
    once = example('it["spec"]["schedulerName"] == name', 'not it["metadata"]["name"].startswith("h1-")')
    (answer,) = play(once, case("node n1 cpu=1", "submit a cpu=1"))
    assert (answer.type, "history.fits-runs broke once and not again" in answer.message) == ("refused", True)


def test_only_the_history_with_a_restart_meets_it(example, settings, case, play):
    settings("patience = 0")
    before, after = ("node n1 cpu=1", "submit a cpu=1"), ("node n1 cpu=1", "submit b cpu=1")
    forgetful = example(
        'and pod["status"]["phase"] not in',
        'and pod.get("ours") and pod["status"]["phase"] not in',
        '                    pod["node"] = target',
        '                    pod["node"] = target; pod["ours"] = True',
        "        known[uid] = item",
        '        item["ours"] = pods.get(uid, {}).get("ours"); known[uid] = item',
    )
    answers = play(forgetful, case(*before, "restart", *after), case(*before, *after, *after[:1] * 3))
    assert [it[-1] for it in answers] == ["a@n1 b@n1", "a@n1"]


def test_a_crash_is_blamed_on_the_history_that_caused_it(example, case, play):
    fragile = example("    sidecars, peak =", "    assert '13m' not in str(spec)\n    sidecars, peak =")
    answers = play(fragile, *(case("node n1 cpu=20", f"submit a cpu={it}") for it in (12, 13, 14)))
    assert [type(it) is Failure and it.type for it in answers] == [False, "crash", False]
    assert "Traceback" in answers[1].message
    assert answers[1].message.endswith("(in demand, scheduler.py:26)")


def test_a_scheduler_that_ignores_selectors_gets_one_history_at_a_time(example, case, play):
    blind = example(' or not spec.get("nodeSelector", {}).items() <= labels.items()', "")
    said = []
    roomy, tight = (case(f"node n1 cpu={it}", "submit a cpu=2", "submit b cpu=2") for it in (8, 1))
    assert play(blind, roomy, tight, say=said.append) == [["", "a@n1", "a@n1 b@n1"], ["", "", ""]]
    assert ["one at a time" in it for it in said] == [True]
