import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fitlaws.targets.swarmkit import TARGET

pytestmark = pytest.mark.target

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/data/cases"
REPRODUCERS = ROOT / "reproducers/swarmkit"
ENTRIES = [
    entry["id"]
    for baseline in TARGET.folder.parent.glob("swarmkit*/baseline.json")
    for entry in json.loads(baseline.read_text())["entries"]
]
GO_ENV = {**os.environ, "CGO_ENABLED": "0", "GOFLAGS": "-trimpath -buildvcs=false"}
NEGATION, INVERSION, COMPLETED = "missing-negation", "inverted-comparison", "ended-tasks-hold"

RIGHT = {
    "named-held": [],
    "named-gone": ["t1"],
    "one-of-five": [],
    "five-of-five": [],
    "has-one-of-five": True,
    "has-six-of-five": False,
}
INVERTED = {"has-one-of-five": False, "has-six-of-five": True}
WRONG = {
    "904c221ac281": {"named-held": ["t1"], "named-gone": [], "five-of-five": ["t1"], **INVERTED},
    "e28e8ba9bc83": {"one-of-five": ["t1"], **INVERTED},
    "dcda100a8261": {},
}


def fitlaws(folder, *arguments):
    command = [sys.executable, "-m", "fitlaws", *map(str, arguments), "--json", "report.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    report = json.loads((folder / "report.json").read_text())
    assert done.returncode == bool(report["findings"]), done.stdout
    return report


def ask(*cases, version=None):
    lines = "".join(json.dumps({"id": number, **case}) + "\n" for number, case in enumerate(cases))
    output = subprocess.check_output(TARGET.prepare(version, print).argv, input=lines, text=True)
    return [answer.get("result", answer.get("error")) for answer in map(json.loads, output.splitlines())]


def saved(name):
    return json.loads((CASES / f"{name}.json").read_text())


@pytest.mark.parametrize("version", WRONG)
def test_each_version_answers_as_its_faults_predict(version):
    answers = ask(*map(saved, RIGHT), version=version)
    assert dict(zip(RIGHT, answers, strict=True)) == RIGHT | WRONG[version]


@pytest.mark.parametrize("name", RIGHT)
def test_replay_blames_just_the_versions_that_are_wrong(tmp_path, name):
    report = fitlaws(tmp_path, "replay", CASES / f"{name}.json", *(f"swarmkit@{it}" for it in WRONG))
    assert report["checked"] == len(WRONG)
    observed = {finding["target"]: finding["observed"] for finding in report["findings"]}
    assert observed == {f"swarmkit@{it}": wrong[name] for it, wrong in WRONG.items() if name in wrong}


def test_the_vram_history(tmp_path):
    (steps,) = ask(saved("vram"))
    beside = (["t1", "t2"], ["t3"])
    assert [(sorted(it["running"]), it["pending"]) for it in steps[3:]] == [
        beside,
        beside,
        (["t1", "t3"], []),
    ]
    report = fitlaws(tmp_path, "replay", CASES / "vram.json", "swarmkit", "--no-baseline")
    assert (report["checked"], report["findings"]) == (1, [])


@pytest.mark.parametrize(
    ("version", "seed", "faults"),
    [
        ("904c221ac281", 1, {NEGATION, INVERSION, COMPLETED}),
        ("904c221ac281", 2, {NEGATION, INVERSION, COMPLETED}),
        ("e28e8ba9bc83", 3, {INVERSION, COMPLETED}),
        ("dcda100a8261", 4, {COMPLETED}),
        ("v2.1.2", 5, {COMPLETED}),
    ],
)
def test_generated_cases_find_shrink_and_name_the_faults(tmp_path, version, seed, faults):
    options = ["--op=has_resource", "--op=enforce", "--cases=500", f"--seed={seed}", "--no-baseline"]
    findings = fitlaws(tmp_path, "check", f"swarmkit@{version}", *options)["findings"]
    cases = {mutant: finding["case"] for finding in findings for mutant in finding["mutants"]}
    lesser = {
        "zero-needs-the-kind",
        "pending-tasks-charged",
        "stops-at-first-shortage",
        "stops-at-first-victim",
    }
    assert cases.keys() - lesser == faults
    if INVERSION in faults:
        assert len({*cases[INVERSION]["want"], *cases[INVERSION]["available"]}) == 1
    if NEGATION in faults:
        (task,) = cases[NEGATION]["tasks"]
        assert len({*task["reservation"], *cases[NEGATION]["node"]["resources"]}) == 1


def test_the_default_version_is_green_with_its_baseline(tmp_path):
    report = fitlaws(tmp_path, "check", "swarmkit", "--seed=1", "--cases=1000")
    assert (report["checked"], report["findings"]) == (4000, [])


@pytest.mark.heavy
def test_the_baseline_hides_no_fault_planted_in_a_checkout(tmp_path):
    command = ["go", "list", "-m", "-f", "{{.Dir}}", TARGET.module]
    TARGET.prepare(None, print)
    source = subprocess.check_output(command, cwd=REPRODUCERS, env=GO_ENV, text=True).strip()
    fork = shutil.copytree(source, tmp_path / "fork", copy_function=shutil.copyfile)
    for folder, _, _ in os.walk(fork):
        os.chmod(folder, 0o755)  # Go's module cache is read-only.
    plants = {
        # A release is lost, under the same law as zero-request-waits and shrink-loses-capacity.
        "nodeinfo.go": "resources.NanoCPUs += reservations.NanoCPUs",
        # An update forgets what is held, under the same law as shrink-overcommits.
        "scheduler.go": "resources.MemoryBytes -= reservations.MemoryBytes",
    }
    for name, line in plants.items():
        file = fork / "manager/scheduler" / name
        assert file.read_text().count(line) == 1
        file.write_text(file.read_text().replace(line, ""))

    report = fitlaws(tmp_path, "check", "swarmkit@./fork", "--op=history", "--cases=500", "--seed=1")
    assert {"history.fits-runs", "history.no-overcommit"} <= {it["law"] for it in report["findings"]}


def test_the_real_orchestrator_drains_and_the_reaper_withdraws():
    def node(name, **more):
        return {"event": "node", "node": {"id": name, "resources": {"cpu": 2, "gpu": ["A"]}, **more}}

    def submit(name):
        return {"event": "submit", "task": {"id": name, "reservation": {"cpu": 2, "gpu": 1}}}

    steps = [
        (node("n1"), {}, []),
        (submit("a"), {"a": "n1"}, []),
        (submit("A"), {"a": "n1"}, ["A"]),
        (submit("b"), {"a": "n1"}, ["A", "b"]),
        ({"event": "finish", "task": "b"}, {"a": "n1"}, ["A"]),
        ({"event": "finish", "task": "b"}, {"a": "n1"}, ["A"]),
        ({"event": "restart"}, {"a": "n1"}, ["A"]),
        (node("n1", availability="pause"), {"a": "n1"}, ["A"]),
        (node("n1", availability="drain"), {}, ["A"]),
        (node("n2"), {"A": "n2"}, []),
        ({"event": "remove", "node": "n2"}, {}, []),
        (node("n2"), {}, []),
        (submit("c"), {"c": "n2"}, []),
    ]
    held = {"cpu": 2, "gpu": ["A"]}
    assert ask({"op": "history", "events": [event for event, _, _ in steps]})[0] == [
        {
            "running": {task: {"node": at, "assignment": held} for task, at in running.items()},
            "pending": waits,
        }
        for _, running, waits in steps
    ]


@pytest.mark.parametrize(
    "label",
    ["zone", "node.hostname", "node.role", "node.platform.os", "node.platform.arch", "engine.labels.x"],
)
def test_each_label_reaches_the_field_that_its_constraint_reads(label):
    tasks = [
        {"id": op, "state": "running", "constraints": [{"label": label, "op": op, "value": "Manager"}]}
        for op in ("==", "!=")
    ]
    node = {"id": "n", "resources": {}, "labels": {label: "manager"}}
    assert ask({"op": "enforce", "node": node, "tasks": tasks}) == [["!="]]


def test_only_swarmkits_own_validation_is_a_refusal():
    node = {"id": "n", "resources": {}}
    task = {"id": "t", "state": "running", "constraints": [{"label": "zone", "op": "==", "value": "a>b"}]}
    answers = ask(
        {"op": "parse_resources", "terms": ["gpu=-1"]},
        {"op": "enforce", "node": node, "tasks": [task]},
        {"op": "history", "events": [{"event": "submit", "task": task}]},
        {"op": "history", "events": [{"event": "remove", "node": "never added"}]},
        {"op": "history", "events": [{"event": "node", "node": {"id": "n", "resources": {"cpu": 0.5}}}]},
    )
    assert [answer["type"] for answer in answers] == ["refused"] * 3 + ["adapter"] * 2


def test_each_known_fault_is_reproduced_without_fitlaws():
    command = ["go", "test", "-json", "-vet=off", "."]
    output = subprocess.run(command, cwd=REPRODUCERS, env=GO_ENV, capture_output=True, text=True)
    lines = [json.loads(line).get("Output", "") for line in output.stdout.splitlines()]
    files = {line.split(":")[0].strip() for line in lines if ": FAULT: " in line}
    assert files == {f"{entry.replace('-', '_')}_test.go" for entry in ENTRIES}, output.stdout + output.stderr


def test_a_regression_that_looks_like_a_known_fault_is_new(tmp_path, go_checkout_with):
    cpu_check = "> available.NanoCPUs {\n\t\t\t\tremoveTasks[t.ID] = t\n\t\t\t\t"
    file = "manager/orchestrator/constraintenforcer/constraint_enforcer.go"
    fork = f"swarmkit@{go_checkout_with(TARGET, file, cpu_check + 'continue', cpu_check + 'break')}"
    case = CASES / "two-too-large.json"
    assert fitlaws(tmp_path, "replay", case, fork)["findings"]
    assert fitlaws(tmp_path, "replay", case, fork, "--against", "swarmkit", "--no-baseline")["findings"]
    for options in ([], ["--against", "swarmkit"]):
        report = fitlaws(tmp_path, "check", fork, "--op=enforce", "--cases=1000", "--seed=1", *options)
        assert {kind for it in report["findings"] for kind in it["case"]["node"]["resources"]} <= {"cpu"}
        assert report["findings"]


def test_it_is_green_against_itself_though_it_breaks_ties_at_random(tmp_path):
    options = ["--against=swarmkit", "--op=history", "--cases=400", "--seed=1"]
    report = fitlaws(tmp_path, "check", "swarmkit", *options)
    assert (report["findings"], report["fixed"], bool(report["known"])) == ([], [], True)
