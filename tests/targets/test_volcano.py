import pytest

from fitlaws.formats.baseline import load_baseline
from fitlaws.targets.volcano import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]

KNOWN = [entry.id for entry in load_baseline(TARGET.folder / "baseline.json")]


def node(gpus, **fields):
    return {"event": "node", "node": {"id": "n", "resources": {"cpu": 8, "gpu": gpus}, **fields}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


def assert_plays(ask_shim, steps):
    assert ask_shim(TARGET, op="history", events=[event for event, _, _ in steps]) == [
        {
            "running": {name: {"node": "n", "assignment": held} for name, held in running.items()},
            "pending": pending,
        }
        for _, running, pending in steps
    ]


def test_gpus_keep_their_ids_as_the_node_changes(ask_shim):
    a, b, c = ({"gpu": [card]} for card in "ABC")
    steps = [
        (node(["A", "B"], unhealthy={"gpu": ["A"]}), {}, []),
        (submit("t1", gpu=1), {"t1": b}, []),
        (submit("t2", gpu=1), {"t1": b}, ["t2"]),
        ({"event": "restart"}, {"t1": b}, ["t2"]),
        (node(["C", "B"]), {"t1": b, "t2": c}, []),
        (submit("t3", gpu=1), {"t1": b, "t2": c}, ["t3"]),
        (node(["C", "B", "A"]), {"t1": b, "t2": c, "t3": a}, []),
        ({"event": "remove", "node": "n"}, {}, []),
    ]
    assert_plays(ask_shim, steps)


def test_parts_resizing_and_limits_reach_the_node(ask_shim):
    phases = [("sidecar", 1), ("init", 3), ("main", 1), ("main", 1), ("overhead", 1)]
    parts = [{"phase": phase, "reservation": {"cpu": cpu}} for phase, cpu in phases]
    one, two, five = ({"cpu": cpu} for cpu in (1, 2, 5))
    steps = [
        (node([], reserved=two), {}, []),
        ({"event": "submit", "task": {"id": "t1", "parts": parts}}, {"t1": five}, []),
        (submit("t2", cpu=2), {"t1": five}, ["t2"]),
        ({"event": "resize", "task": "t2", "reservation": one}, {"t1": five, "t2": one}, []),
        (node([], max_tasks=2), {"t1": five, "t2": one}, []),
        (submit("t3", cpu=1), {"t1": five, "t2": one}, ["t3"]),
        ({"event": "finish", "task": "t1"}, {"t2": one, "t3": one}, []),
    ]
    assert_plays(ask_shim, steps)


def test_only_the_known_faults_are_found(check_report):
    report = check_report("volcano")
    assert (report["findings"], report["stale"]) == ([], [])
    assert sorted(finding["id"] for finding in report["known"]) == sorted(KNOWN)


@pytest.mark.parametrize("name", KNOWN)
def test_each_known_fault_shows_without_fitlaws(go_reproducer, name):
    assert go_reproducer("volcano", name).startswith("REPRODUCED")


@pytest.mark.parametrize(
    ("file", "old", "new", "law"),
    [
        (
            "node_info.go",
            "\t\t\tni.addResource(ti.Pod)\n\t\t}\n\t}\n}",
            "\t\t}\n\t}\n}",
            "history.one-holder-per-device",
        ),
        ("pod_info.go", "tmp.Add(restartableInitContainerReqs)", "", "history.parts-add-up"),
    ],
    ids=["update-forgets-gpu-holders", "init-runs-without-sidecars"],
)
def test_a_line_dropped_from_a_checkout_is_caught(check_report, go_checkout_with, file, old, new, law):
    checkout = go_checkout_with(TARGET, f"pkg/scheduler/api/{file}", old, new)
    # A download lacks the folder of API types that a clone has.
    modules = checkout / "go.mod"
    modules.write_text(
        modules.read_text().replace("./staging/src/volcano.sh/apis", "volcano.sh/apis v1.15.2")
    )
    report = check_report(f"volcano@{checkout}", "--op", "history", "--cases", "1000")
    assert any(law in finding["laws"] for finding in report["findings"])
