"""Every front takes a `kube:` target."""

import os
import subprocess
from pathlib import Path

import pytest

from fitlaws.targets._target import Target

LENIENT = ("+ it <= room[kind]", "+ it <= room[kind] or kind == 'memory'")
ONLY_PLAIN = "dialect = { labels = false, parts = [], disturbances = [], restart = false, kinds.memory = {} }"


@pytest.mark.system
@pytest.mark.heavy
def test_a_baseline_and_another_version_each_excuse_a_known_fault(command, example, settings, project):
    settings(f"patience = 1\n{ONLY_PLAIN}")
    faulty, options = (
        example(*LENIENT),
        ("--seed", 1, "--cases", 5, "--timeout", 180, "--json", "report.json"),
    )
    assert command("check", faulty, *options, "--update-baseline").status == 0
    run = command("check", faulty, *options)
    assert (run.status, len(run.report["known"]) > 0) == (0, True)
    project("case.json", run.report["known"][0]["case"])
    Path("fitlaws-baseline.json").unlink()
    others = faulty, example(name="right.py")
    assert [command("replay", "case.json", faulty, "--against", it).status for it in others] == [0, 1]


@pytest.mark.system
def test_pytest_reads_the_settings_beside_the_test(pytester, root):
    target = f"kube:python {root}/examples/kube/scheduler.py --kubeconfig {{kubeconfig}} --name mine"
    pytester.mkdir("sub").joinpath("pyproject.toml").write_text(
        '[tool.fitlaws.kube]\nscheduler_name = "mine"'
    )
    text = f"import fitlaws\ntest_laws = fitlaws.suite({target!r}, cases=6, timeout=180)"
    pytester.path.joinpath("sub/test_it.py").write_text(text)
    result = pytester.runpytest_subprocess("sub", "--fitlaws-seed=1")
    assert (result.ret, result.parseoutcomes()["passed"] >= 5) == (0, True)


@pytest.mark.system
def test_a_fuzz_run_judges_histories(command, example):
    run = command(
        "fuzz", example(), "--for", "20s", "--workers", 1, "--timeout", 180, "--json", "report.json"
    )
    assert (run.status, run.report["targets"][0]["operations"]["history"]["checked"] > 0) == (0, True), (
        run.err
    )


def report(case, observed, **fields):
    finding = {
        "target": "kube:mine",
        "law": "history.no-overcommit",
        "case": case,
        "observed": observed,
        **fields,
    }
    return {"format": 1, "targets": [], "findings": [finding]}


@pytest.mark.system
def test_an_exported_script_shows_the_fault_with_kubectl_alone(command, example, project, case):
    history = case(
        "node n1 memory=1",
        "submit a memory=1",
        "finish a",
        "restart",
        "node n1 memory=2",
        "submit b memory=3",
    )
    running = [{}, {"a": {"node": "n1"}}, {}, {}, {}, {"b": {"node": "n1"}}]
    observed = [{"running": it, "pending": []} for it in running]
    project("found.json", report(history, observed, detail="$(touch ran)\nEND\ntouch ran"))
    project("steps.sh", "").write_text(command("export", "kube", "found.json").out)
    noting = "    open('where', 'w').write(options.kubeconfig)\n    config.load_kube"
    with Target(example(*LENIENT, "    config.load_kube", noting)).open(120):
        env = os.environ | {"KUBECONFIG": Path("where").read_text(), "KUBECACHEDIR": "cache"}
        assert (
            subprocess.run(["sh", "steps.sh"], env=env | {"CONTEXT": ""}, capture_output=True).returncode != 0
        )
        env |= {"CONTEXT": "fitlaws", "PAUSE": "1", "RESTART": "touch restarted"}
        shown = subprocess.check_output(["sh", "steps.sh"], env=env, text=True)
    rows = [it.split() for it in shown.splitlines() if it.startswith("f1-")]
    assert [(it[0], it[2]) for it in rows] == [("f1-a", "Succeeded"), ("f1-b", "Running")]
    assert (rows[1][1], Path("restarted").exists(), Path("ran").exists()) == ("f1-n1", True, False)


@pytest.mark.parametrize(
    ("case_", "cause"),
    [
        ({"op": "has_resource", "want": {}, "available": {}}, "only a history can be played"),
        (
            {"op": "history", "events": [{"event": "disturb", "how": "crash"}]},
            "with the settings in [tool.fitlaws.kube]",
        ),
    ],
)
def test_a_finding_that_no_cluster_can_play_is_not_exported(command, project, case_, cause):
    project("found.json", report(case_, None))
    run = command("export", "kube", "found.json")
    assert (run.status, cause in run.err, run.out) == (2, True, "")
