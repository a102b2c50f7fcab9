"""kube-scheduler's own binary, with no code of ours for it."""

import pytest

from fitlaws.errors import AdapterError

pytestmark = pytest.mark.target

SHARING = """
preset = "kube-scheduler"
dialect = { shares = ["fraction", "memory"], health = true }
"""
GATES = "--feature-gates=DRAConsumableCapacity=true,DRADeviceTaints=true"


def test_it_keeps_the_laws(command, settings, stock):
    settings('preset = "kube-scheduler"')
    run = command("check", stock, "--seed", 1, "--cases", 40, "--timeout", 180, "--json", "report.json")
    assert (run.status, run.report["findings"]) == (0, []), run.out
    assert run.report["targets"][0]["operations"]["history"]["checked"] >= 30


def test_devices_preemption_and_resizing_reach_it(settings, stock, case, play):
    settings('preset = "kube-scheduler"')
    devices = case(
        'node n1 gpu=["A"]',
        "submit a gpu=1",
        "submit b gpu=1",
        'node n1 cpu=1 gpu=["B","A"]',
        "submit c gpu=1",
        "finish a",
    )
    preemption = case("node n1 cpu=1", "submit a cpu=1", "submit b cpu=1 priority=1", "restart", "finish b")
    resizing = case("node n1 cpu=2", "submit a cpu=2", "submit b cpu=1", "resize a cpu=1", "remove n1")
    immutable = case("node n1 vram=2", "submit a vram=2", "resize a vram=1")
    *answers, refused = play(
        stock.replace("--leader-elect=false", ""), devices, preemption, resizing, immutable
    )
    assert answers == [
        ["", "a@n1A", "a@n1A", "a@n1A b@n1B", "a@n1A b@n1B", "b@n1B c@n1A"],
        ["", "a@n1", "b@n1", "b@n1", "a@n1"],
        ["", "a@n1", "a@n1", "a@n1 b@n1", ""],
    ]
    assert (refused.type, "the API server turned it down" in refused.message) == ("refused", True)


def test_shares_and_health_reach_it_with_their_gates_and_are_no_finding_without(settings, stock, case, play):
    history = case('node n1 gpu=["A","B"] unhealthy={"gpu":["A"]}', *(f"submit {it} gpu=0.5" for it in "abc"))
    settings(f'{SHARING}apiserver_args = ["{GATES}", "--runtime-config=resource.k8s.io/v1alpha3=true"]')
    assert play(f"{stock} {GATES}", history)[0][-1] == "a@n1B b@n1B"
    settings(f'{SHARING}apiserver_args = ["{GATES.replace("true", "false")}"]')
    with pytest.raises(AdapterError, match=r"dropped spec\.devices\[\]\.taints from a ResourceSlice"):
        play(stock, history)
