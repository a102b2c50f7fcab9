import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.core.registry import read_case
from fitlaws.engine.check import Check
from fitlaws.errors import SetupError
from fitlaws.formats.baseline import load_baseline
from fitlaws.targets import ray, ray_autoscaler, ray_autoscaler_v2
from fitlaws.targets._target import Target

pytestmark = pytest.mark.target

REPRODUCERS = Path(__file__).parents[2] / "reproducers" / "ray"
PACK_BUNDLE = Path(__file__).parents[1] / "data" / "cases" / "pack-bundle-demand.json"
RECIPES = {
    "ray": ray.TARGET,
    "ray-autoscaler": ray_autoscaler.TARGET,
    "ray-autoscaler-v2": ray_autoscaler_v2.TARGET,
}
NO_CLUSTER = """
import runpy, sys

def forbid(event, arguments):
    assert event not in ("socket.connect", "socket.sendto", "subprocess.Popen"), (event, arguments)

sys.addaudithook(forbid)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(scope="module")
def adapter():
    """Starts each target once: importing Ray takes longer than most of these tests."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(Target(name).open()))


def baseline(name):
    return load_baseline(RECIPES[name].folder / "baseline.json")


def new_findings(adapter, op, cases=None, seed=1, entries=()):
    check = Check(adapter, seed)
    check.load_baseline(entries)
    check.search(op, cases or check.budget(op))
    assert check.tally.checked[op] >= 0.9 * (cases or check.budget(op))
    return [finding for finding in check.triage.findings if not finding.entry]


def node(name, resources, **fields):
    return {"event": "node", "node": {"id": name, "resources": resources, **fields}}


def submit(name, **fields):
    return {"event": "submit", "task": {"id": name, **fields}}


def reproduced(version, names):
    """Which of these reproducers show their fault. One process runs them all."""
    run_all = "import runpy, sys\nfor name in sys.argv[1:]: runpy.run_path(name.replace('-', '_') + '.py')"
    python = ray.TARGET.prepare(version, print).argv[0]
    lines = subprocess.check_output([python, "-c", run_all, *names], cwd=REPRODUCERS, text=True).splitlines()
    return [name for name, line in zip(names, lines, strict=True) if line.startswith("REPRODUCED")]


@pytest.mark.parametrize("seed", [1, 2])
def test_1_12_1_compares_none_with_zero_and_1_13_0_does_not(adapter, seed):
    findings = new_findings(adapter("ray@1.12.1"), "spec", seed=seed, entries=baseline("ray"))
    details = [finding.verdict.violation.detail for finding in findings]
    assert all("'>' not supported between instances of 'NoneType' and 'int'" in it for it in details)
    assert len({it.rpartition(" (in ")[2] for it in details}) == len(details)  # It does so in two places.
    assert [None] in [list(finding.verdict.case.spec["resources"].values()) for finding in findings]
    assert new_findings(adapter("ray@1.13.0"), "spec", seed=seed) == []


def test_2_47_1_loses_a_fraction_and_2_48_0_does_not(adapter):
    (finding,) = new_findings(adapter("ray@2.47.1"), "history", entries=baseline("ray"))
    assert finding.verdict.law == "history.fits-runs"
    assert all("fraction" in form.needs for form in finding.forms)
    assert new_findings(adapter("ray@2.48.0"), "history") == []


def test_2_55_1_charges_a_pack_bundle_no_gpu_and_2_61_0_does(command):
    done = command("replay", PACK_BUNDLE, "ray@2.55.1", "ray@2.61.0", "--json", "report.json")
    assert [target["replays"][0]["status"] for target in done.report["targets"]] == ["failed", "passed"]
    assert [finding["law"] for finding in done.report["findings"]] == ["spec.demand-is-as-written"]
    assert done.status == 1
    assert "in the demand, gpu is" in done.out


def test_each_shape_of_replica_is_charged_as_written(command, project):
    groups = [{"resources": {"cpu": 2, "gpu": 0.1}}, {"resources": {"gpu": 0.2}, "attributes": {"zone": "a"}}]
    specs = [{"resources": {"slot": 1}, "attributes": {"zone": "a"}, "options": {"max_replicas_per_node": 3}}]
    specs += [
        {"groups": groups[:count], "options": {"placement_group_strategy": strategy}}
        for count in (1, 2)
        for strategy in (None, "PACK", "STRICT_PACK")
    ]
    cases = [{"op": "spec", "spec": spec, "steps": ["parse", "normalise", "demand"]} for spec in specs]
    done = command("replay", project("cases.json", cases), "ray", "--no-baseline", "--json", "report.json")
    replays = done.report["targets"][0]["replays"]
    assert [(it["status"], len(it["observed"])) for it in replays] == [("passed", 3)] * len(cases)


def test_a_round_trip_failure_is_shrunk_and_not_called_flaky(adapter):
    spec = {"resources": {"cpu": 3, "slot": 4}, "options": {"max_replicas_per_node": 1}}
    steps = ["parse", "normalise", "demand", "explain", "dump", "load"]
    check = Check(adapter("ray@2.47.1"))
    check.search("spec", 0, saved=[read_case({"op": "spec", "spec": spec, "steps": steps})])
    (finding,) = check.triage.findings
    assert (finding.verdict.law, finding.repeats) == ("spec.round-trip", None)
    assert finding.verdict.case.spec["resources"] == {"slot": 1}


@pytest.mark.parametrize("name", RECIPES)
def test_the_default_release_has_its_known_faults_and_no_others(adapter, name):
    check = Check(adapter(name), seed=1)
    check.load_baseline(baseline(name))
    for op in adapter(name).hello.dialects:
        check.search(op, 400)
        assert check.tally.checked[op] >= 380
    assert check.stale == []
    assert [finding.verdict.case for finding in check.triage.findings if not finding.entry] == []


def test_no_known_fault_is_mistaken_for_another(adapter):
    entries = baseline("ray")
    check = Check(adapter("ray"))
    check.search("spec", 0, saved=[entry.case for entry in entries])
    assert len(check.triage.findings) == len(entries)


def test_the_autoscalers_empty_node_fault_does_not_hide_its_fraction_fault(adapter):
    findings = new_findings(adapter("ray-autoscaler"), "history", 500)
    assert any("fraction" in finding.verdict.traits for finding in findings)


def test_a_history_plays_without_a_cluster():
    parts = [{"phase": "main", "reservation": {"gpu": amount}} for amount in (0.5, 0, 1)]
    only_b = [{"label": "zone", "op": "!=", "value": "a"}, {"label": "zone", "op": "==", "value": "b"}]
    steps = [
        (node("n1", {"gpu": 2}, labels={"zone": "a"}), {}, []),
        (submit("a", parts=parts), {"a": "n1"}, []),
        (submit("b", reservation={"gpu": 1}), {"a": "n1"}, ["b"]),
        (submit("c", reservation={"gpu": 0.5}, constraints=only_b), {"a": "n1"}, ["b", "c"]),
        (node("n2", {"gpu": 9}, labels={"zone": "b"}, availability="pause"), {"a": "n1"}, ["b", "c"]),
        (node("n3", {"gpu": 0.5}, labels={"zone": "b"}), {"a": "n1", "c": "n3"}, ["b"]),
        ({"event": "finish", "task": "a"}, {"b": "n1", "c": "n3"}, []),
        ({"event": "restart"}, {"b": "n1", "c": "n3"}, []),
        ({"event": "finish", "task": "a"}, {"b": "n1", "c": "n3"}, []),
        ({"event": "remove", "node": "n3"}, {"b": "n1"}, ["c"]),
    ]
    launch = ray.TARGET.prepare(None, print)
    python, *script = launch.argv
    request = json.dumps({"id": 1, "op": "history", "events": [event for event, _, _ in steps]})
    answer = subprocess.check_output(
        [python, "-c", NO_CLUSTER, *script], input=request, text=True, env={**os.environ, **launch.env}
    )
    assert json.loads(answer)["result"] == [
        {"running": {name: {"node": at} for name, at in running.items()}, "pending": waits}
        for _, running, waits in steps
    ]


def test_the_baseline_does_not_hide_a_planted_fault(tmp_path):
    launch = ray_autoscaler.TARGET.prepare(None, print)
    packages = next(Path(launch.argv[0]).parents[1].glob("lib/*/site-packages"))
    shutil.copytree(packages / "ray", tmp_path / "ray", copy_function=os.symlink)
    source = tmp_path / "ray" / "autoscaler" / "_private" / "resource_demand_scheduler.py"
    text = source.read_text()
    assert text.count("if v > node.get(") == 1
    source.unlink()
    source.write_text(text.replace("if v > node.get(", "if v and v >= node.get("))

    with ProcessAdapter(launch.argv, 120, {**launch.env, "PYTHONPATH": str(tmp_path)}) as planted:
        findings = new_findings(planted, "has_resource", 300, entries=baseline("ray-autoscaler"))
    assert any(it.verdict.case.want == it.verdict.case.available != {} for it in findings)


def test_the_three_targets_share_one_environment():
    assert len({recipe.prepare(None, print).argv[0] for recipe in RECIPES.values()}) == 1


@pytest.mark.parametrize(("name", "version"), [("ray", "2.9.3"), ("ray-autoscaler", "1.13.0")])
def test_releases_that_the_shims_cannot_drive_are_turned_down(name, version):
    with pytest.raises(SetupError, match=r"2\.47 or later"):
        RECIPES[name].prepare(version, print)


def test_each_known_fault_shows_without_fitlaws():
    known = [entry.id for name in RECIPES for entry in baseline(name)]
    fixed = ["serve-fractions-drift", "scheduling-edits-options", "pack-bundle-is-not-charged"]
    assert reproduced(None, known + fixed) == known
    assert reproduced("2.47.1", fixed) == fixed
    assert reproduced("1.12.1", ["null-amount-is-compared"]) == ["null-amount-is-compared"]


def test_what_unchecked_node_updates_hide_shows_without_fitlaws():
    assert reproduced(None, ["serve-misses-growth"]) == ["serve-misses-growth"]
