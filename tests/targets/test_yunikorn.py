import pytest

from fitlaws.formats.baseline import load_baseline
from fitlaws.targets.yunikorn import TARGET

pytestmark = pytest.mark.target

KNOWN = [entry.id for entry in load_baseline(TARGET.folder / "baseline.json")]


def node(**fields):
    return {"event": "node", "node": {"id": "n", "resources": {"cpu": 4}, **fields}}


def task(name, cpu, **fields):
    return {"id": name, "reservation": {"cpu": cpu}, **fields}


def submit(name, cpu, **fields):
    return {"event": "submit", "task": task(name, cpu, **fields)}


def gang(names, cpu, **fields):
    tasks = [task(name, cpu, **fields) for name in names]
    return {"event": "gang", "gang": {"id": names, "min": len(tasks), "tasks": tasks}}


def quotas(*queues):
    return {"event": "quotas", "queues": queues}


def finish(name):
    return {"event": "finish", "task": name}


def expect(ask_shim, steps):
    """After each event, the tasks that run, those that wait and those that were preempted, a letter each."""
    answer = ask_shim(TARGET, op="history", events=[step[0] for step in steps])
    seen = [
        tuple("".join(sorted(it.get(key, ()))) for key in ("running", "pending", "preempted"))
        for it in answer
    ]
    assert seen == [step[1:] for step in steps]


def test_each_event_reaches_the_core(ask_shim):
    steps = [
        (node(reserved={"cpu": 1}), {}, []),
        (submit("a", 2), {"a": 2}, []),
        (submit("b", 2), {"a": 2}, ["b"]),
        ({"event": "restart"}, {"a": 2}, ["b"]),
        ({"event": "resize", "task": "a", "reservation": {"cpu": 1}}, {"a": 1, "b": 2}, []),
        (submit("c", 1), {"a": 1, "b": 2}, ["c"]),
        (node(availability="pause"), {"a": 1, "b": 2}, ["c"]),
        (node(max_tasks=2), {"a": 1, "b": 2}, ["c"]),
        (finish("a"), {"b": 2, "c": 1}, []),
        ({"event": "remove", "node": "n"}, {}, ["b", "c"]),
    ]
    assert ask_shim(TARGET, op="history", events=[event for event, _, _ in steps]) == [
        {
            "running": {name: {"node": "n", "assignment": {"cpu": cpu}} for name, cpu in running.items()},
            "pending": pending,
        }
        for _, running, pending in steps
    ]


@pytest.mark.parametrize("limits", ["queue", "user"])
def test_a_parent_limits_its_children_until_the_limit_is_raised(ask_shim, monkeypatch, limits):
    monkeypatch.setenv("FITLAWS_YUNIKORN_LIMITS", limits)
    children = {"id": "x", "parent": "p", "limit": {"cpu": 2}}, {"id": "y", "parent": "p"}
    steps = [
        (node(), "", "", ""),
        (quotas({"id": "p", "limit": {"cpu": 3}}, *children), "", "", ""),
        (submit("a", 2, queue="y"), "a", "", ""),
        (submit("b", 2, queue="x"), "a", "b", ""),
        ({"event": "restart"}, "a", "b", ""),
        (quotas({"id": "p", "limit": {"cpu": 4}}, *children), "ab", "", ""),
    ]
    expect(ask_shim, steps)


def test_a_queue_reclaims_its_guarantee_and_no_more(ask_shim):
    steps = [
        (node(), "", "", ""),
        (quotas({"id": "x"}, {"id": "y", "guarantee": {"cpu": 2}}), "", "", ""),
        (submit("a", 2, queue="x"), "a", "", ""),
        (submit("b", 2, queue="x"), "ab", "", ""),
        (submit("c", 2, queue="y"), "ac", "b", "b"),
        (submit("d", 2, queue="y"), "ac", "bd", ""),
    ]
    expect(ask_shim, steps)


def test_a_gang_holds_room_until_it_starts_or_times_out(ask_shim):
    steps = [
        (node(), "", "", ""),
        (gang("ab", 3), "", "ab", ""),
        (submit("c", 2), "", "abc", ""),
        ({"event": "restart"}, "", "abc", ""),
        ({"event": "timeout"}, "c", "", ""),
        (gang("de", 2), "c", "de", ""),
        (finish("c"), "de", "", ""),
    ]
    expect(ask_shim, steps)


def test_only_the_known_faults_are_found(check_report):
    report = check_report("yunikorn")
    assert (report["findings"], report["stale"]) == ([], [])
    assert sorted(finding["id"] for finding in report["known"]) == sorted(KNOWN)
    operations = report["targets"][0]["operations"]
    assert {name: it["refused"] for name, it in operations.items()} == {
        "has_resource": 0,
        "history": 0,
        "quantity": 0,
    }


@pytest.mark.parametrize("name", KNOWN)
def test_each_known_fault_shows_without_fitlaws(go_reproducer, name):
    assert go_reproducer("yunikorn", name).startswith("REPRODUCED")


@pytest.mark.parametrize(
    ("line", "law"),
    [
        # The same law as the known faults break, so this also shows that the baseline is narrow.
        ("sn.availableResource.AddTo(alloc.GetAllocatedResource())", "history.capacity-returns"),
        ("sn.availableResource.SubFrom(sn.occupiedResource)", "history.keeps-reserved-share"),
    ],
    ids=["release-frees-nothing", "update-forgets-the-reserved-share"],
)
@pytest.mark.heavy
def test_a_line_dropped_from_a_checkout_is_caught(check_report, go_checkout_with, line, law):
    checkout = go_checkout_with(TARGET, "pkg/scheduler/objects/node.go", line, "")
    report = check_report(f"yunikorn@{checkout}", "--op", "history", "--cases", "400")
    assert any(law in finding["laws"] for finding in report["findings"])
