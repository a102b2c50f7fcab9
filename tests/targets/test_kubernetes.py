import json
import shutil
import subprocess
import sys

import pytest

from fitlaws.formats.baseline import load_baseline
from fitlaws.targets.kubernetes import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]

KNOWN = [entry.id for entry in load_baseline(TARGET.folder / "baseline.json")]
NEXT = "kubernetes@v1.38.0-rc.0"


def node(gpus, **fields):
    return {"event": "node", "node": {"id": "N 1", "resources": {"cpu": 8, "GPU": gpus}, **fields}}


def submit(name, **reservation):
    return {"event": "submit", "task": {"id": name, "reservation": reservation}}


def assert_plays(ask_shim, steps):
    assert ask_shim(TARGET, op="history", events=[event for event, _, _ in steps]) == [
        {
            "running": {name: {"node": "N 1", "assignment": held} for name, held in running.items()},
            "pending": pending,
        }
        for _, running, pending in steps
    ]


def test_devices_keep_their_ids_as_the_node_changes(ask_shim):
    a, b, c = ({"GPU": [card]} for card in "ABC")
    steps = [
        (node(["A", "B"], unhealthy={"GPU": ["A"]}), {}, []),
        (submit("t1", GPU=1), {"t1": b}, []),
        (submit("t2", GPU=1), {"t1": b}, ["t2"]),
        ({"event": "restart"}, {"t1": b}, ["t2"]),
        (node(["C", "B"]), {"t1": b, "t2": c}, []),
        (submit("t3", GPU=1), {"t1": b, "t2": c}, ["t3"]),
        ({"event": "finish", "task": "t1"}, {"t2": c, "t3": b}, []),
        (node(["A", "B", "C"], availability="pause"), {"t2": c, "t3": b}, []),
        (submit("t4", GPU=1), {"t2": c, "t3": b}, ["t4"]),
        (node(["A", "B", "C"]), {"t2": c, "t3": b, "t4": a}, []),
        ({"event": "remove", "node": "N 1"}, {"t2": c, "t3": b, "t4": a}, []),
    ]
    assert_plays(ask_shim, steps)


def test_parts_resizing_and_limits_reach_the_scheduler(ask_shim):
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


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("short", [{"reserved": {"cpu": 1}}, {"unhealthy": {"nic": ["X"]}}])
def test_no_pod_is_bound_to_half_of_a_node_update(ask_shim, short, order):
    resources = {"cpu": 8, "GPU": ["A"], "nic": ["X"]}
    one, other = (node([], resources=resources, **it) for it in ({"unhealthy": {"GPU": ["A"]}}, short))
    first, second = (one, other)[::order]
    events = [first, submit("t1", cpu=8, GPU=1, nic=1), *[second, first] * 5, node([], resources=resources)]
    *waiting, last = ask_shim(TARGET, op="history", events=events)
    assert [it["running"] for it in waiting] == [{}] * len(waiting)
    assert list(last["running"]) == ["t1"]


def test_the_kubelet_rejects_what_no_longer_fits(ask_shim):
    holdings = {"gone": {"gpu": 1}, "first": {"cpu": 2}, "second": {"cpu": 2}, "third": {"cpu": 1}}
    tasks = [
        {"id": name, "state": "running", "reservation": held, "assignment": held}
        for name, held in holdings.items()
    ]
    shrunk = {"id": "n1", "resources": {"cpu": 4}, "reserved": {"cpu": 1}}
    assert ask_shim(TARGET, op="enforce", node=shrunk, tasks=tasks) == ["gone", "second"]


def test_only_the_known_faults_are_found(check_report):
    report = check_report("kubernetes")
    assert (report["findings"], report["stale"]) == ([], [])
    assert sorted(finding["id"] for finding in report["known"]) == sorted(KNOWN)


@pytest.mark.parametrize("name", KNOWN)
def test_each_known_fault_shows_without_fitlaws(go_reproducer, name):
    printed = go_reproducer("kubernetes", name)
    assert printed.startswith("REPRODUCED")
    assert ("validation accepts it" in printed) == (name != "negative-quantity-wrong")


def test_generated_quantities_find_the_faults_that_the_next_release_fixes(check_report, monkeypatch):
    def laws(target):
        report = check_report(target, "--op", "quantity", "--no-baseline")
        forms = [form for finding in report["findings"] for form in finding["forms"]]
        return {form["law"].removeprefix("quantity.") for form in forms}

    assert laws("kubernetes") >= {"exact", "limit", "round-trip", "sum", "refuses-malformed"}
    monkeypatch.setenv("GOTOOLCHAIN", "go1.27.3")
    assert laws(NEXT) == {"refuses-malformed"}


def test_faults_planted_in_a_checkout_are_caught(check_report, go_checkout_with):
    release = "n.Requested.ScalarResources[rName] += sign * rQuant"
    never_released = release.replace("sign * ", "")
    checkout = go_checkout_with(TARGET, "pkg/scheduler/framework/types.go", release, never_released)
    setters = checkout / "pkg/kubelet/nodestatus/setters.go"
    setters.write_text(setters.read_text().replace("value.Sub(res)", "value.Add(res)"))
    add_staging(checkout)

    report = check_report(f"kubernetes@{checkout}", "--op", "history")
    laws = {law for finding in report["findings"] for law in finding["laws"]}
    assert laws >= {"history.capacity-returns", "history.keeps-reserved-share"}


def add_staging(checkout):
    """A download lacks the modules under staging/ that a clone has. Those that are not built stay empty."""
    template = "{{with .Module}}{{.Path}} {{.Dir}}{{end}}"
    command = ["go", "list", "-deps", "-f", template, "."]
    listed = subprocess.check_output(command, cwd=TARGET.folder / "shim", text=True)
    built = dict(line.split(" ", 1) for line in listed.splitlines())
    described = json.loads(subprocess.check_output(["go", "mod", "edit", "-json"], cwd=checkout))
    for replace in described["Replace"]:
        module, folder = replace["Old"]["Path"], checkout / replace["New"]["Path"]
        if module in built:
            shutil.copytree(built[module], folder, copy_function=shutil.copyfile)
        else:
            folder.mkdir(parents=True)
            (folder / "go.mod").write_text(f"module {module}\n")


def test_a_known_fault_in_a_form_that_fuzzing_met_is_known(root, tmp_path):
    case = root / "tests/data/cases/score-overflow-again.json"
    command = [sys.executable, "-m", "fitlaws", "replay", case, "kubernetes"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Known as score-overflows" in done.stdout) == (0, True)
