"""The kubelet's allocation manager decides each resize."""

import pytest

from fitlaws.targets.kubernetes_kubelet import TARGET

pytestmark = [pytest.mark.target, pytest.mark.heavy]


def node(cpu):
    return {"event": "node", "node": {"id": "n1", "resources": {"cpu": cpu}}}


def submit(name, cpu):
    return {"event": "submit", "task": {"id": name, "reservation": {"cpu": cpu}}}


def resize(name, cpu):
    return {"event": "resize", "task": name, "reservation": {"cpu": cpu}}


def test_a_pod_grows_only_into_room_that_is_free(ask_shim):
    steps = [
        (node(4), {}),
        (submit("a", 2), {"a": 2}),
        (submit("b", 1), {"a": 2, "b": 1}),
        (resize("a", 4), {"a": 2, "b": 1}),
        (resize("a", 3), {"a": 3, "b": 1}),
        (submit("c", 1), {"a": 3, "b": 1}),
        ({"event": "restart"}, {"a": 3, "b": 1}),
        (resize("a", 2), {"a": 2, "b": 1, "c": 1}),
        (node(3), {"a": 2, "b": 1}),
        ({"event": "finish", "task": "a"}, {"b": 1, "c": 1}),
    ]
    seen = ask_shim(TARGET, op="history", events=[event for event, _ in steps])
    held = [{name: it["assignment"]["cpu"] for name, it in step["running"].items()} for step in seen]
    assert held == [expected for _, expected in steps]


def test_generated_resizes_are_judged_and_lawful(check_report):
    report = check_report("kubernetes-kubelet")
    [law] = [it for it in report["targets"][0]["laws"] if it["name"] == "history.resize-is-checked"]
    assert (report["findings"], law["cases"] > 0) == ([], True)
