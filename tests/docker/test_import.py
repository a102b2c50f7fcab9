"""`fitlaws import docker`. All the output of Docker in these tests is made up."""

import json
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.dialect import Dialect
from fitlaws.core.registry import OPERATIONS, read_case
from fitlaws.docker import cluster
from fitlaws.docker.convert import import_docker
from fitlaws.docker.notes import Notes
from fitlaws.errors import InputError

DATA = Path(__file__).parents[1] / "data" / "docker"
NODE, SERVICE, TASKS, DAEMON = (DATA / f"{name}.json" for name in ("node", "service", "tasks", "daemon"))
RENDER = {"id": "render-02", "resources": {"cpu": 16 * 10**9, "memory": 67108864000, "NVIDIA-GPU": 5}}
ONE_OF_FIVE = {
    "op": "history",
    "events": [
        {"event": "node", "node": RENDER},
        {
            "event": "submit",
            "task": {"id": "transcoder.1", "reservation": {"cpu": 5 * 10**8, "NVIDIA-GPU": 1}},
        },
        {"event": "node", "node": RENDER},
    ],
}


def generic(**kinds):
    counts = [
        {"DiscreteResourceSpec": {"Kind": k, "Value": v}} for k, v in kinds.items() if type(v) is not str
    ]
    ids = [
        {"NamedResourceSpec": {"Kind": k, "Value": c}} for k, v in kinds.items() if type(v) is str for c in v
    ]
    return counts + ids


def node(name="a", index=1, status=None, resources=None, **spec):
    resources = resources or {"GenericResources": generic(gpu="AB")}
    description = {"Hostname": name, "Resources": resources, "Engine": {"Labels": {"disk": "ssd"}}}
    return {
        "ID": f"id-{name}",
        "Version": {"Index": index},
        "Spec": {"Role": "worker"} | spec,
        "Description": description,
        "Status": status,
    }


def template(constraints=None, reservations=None):
    reservations = reservations or {"GenericResources": generic(gpu=1)}
    return {"Resources": {"Reservations": reservations}, "Placement": {"Constraints": constraints}}


def service(mode=None, **options):
    return {"ID": "id-web", "Spec": {"Name": "web", "Mode": mode, "TaskTemplate": template(**options)}}


def task(name, state="running", slot=1, holds="A", **fields):
    return {
        "ID": name,
        "ServiceID": "id-web",
        "Slot": slot,
        "NodeID": "id-a",
        "Spec": template(),
        "Status": {"State": state},
        "GenericResources": generic(gpu=holds),
    } | fields


@pytest.fixture
def imported(tmp_path):
    def run(*objects, op=None):
        path, notes = tmp_path / "docker.json", Notes()
        path.write_text("\n".join(map(json.dumps, objects)))
        cases = import_docker([path], op, notes)
        return cases[0] if len(cases) == 1 else cases, "\n".join(notes.lines())

    return run


def submitted(case):
    return {event["task"]["id"]: event["task"] for event in case["events"] if event["event"] == "submit"}


def placements(case):
    (answer,) = ReferenceAdapter().ask([read_case(case)])
    return {name: place.node for name, place in answer[-1].running.items()}


def fitlaws(folder, *arguments, stdin=None):
    command = [sys.executable, "-m", "fitlaws", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8")


def test_the_case_goes_to_standard_output_and_the_rest_to_standard_error(tmp_path):
    done = fitlaws(tmp_path, "import", "docker", "-", NODE, stdin=SERVICE.read_text())
    assert (done.returncode, json.loads(done.stdout)) == (0, ONE_OF_FIVE)
    assert done.stderr.splitlines() == [
        "Left out labels that no constraint asks about: render-02",
        "Left out networks: transcoder",
        "Left out the image's platforms: transcoder",
        "Wrote a history of 1 node and 1 task.",
    ]
    assert OPERATIONS["history"].outside(ONE_OF_FIVE, Dialect()) is None


@pytest.mark.target
@pytest.mark.parametrize("other", [SERVICE, TASKS], ids=["service", "evicted-task"])
def test_the_import_tells_a_faulty_swarmkit_from_a_fixed_one(tmp_path, other):
    case = fitlaws(tmp_path, "import", "docker", NODE, other).stdout
    versions = ["swarmkit@e28e8ba9bc83", "swarmkit@dcda100a8261"]
    done = fitlaws(tmp_path, "replay", "-", *versions, "--json", "report.json", stdin=case)
    assert done.returncode == 1, done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert [target["replays"][0]["status"] for target in report["targets"]] == ["failed", "passed"]
    assert report["findings"][0]["mutants"] == ["inverted-comparison"]


def test_the_order_of_files_changes_nothing():
    results = []
    for paths in permutations([NODE, SERVICE, TASKS, DAEMON]):
        notes = Notes()
        results.append((json.dumps(import_docker(paths, None, notes)), notes.lines()))
    assert results == [results[0]] * 24


@pytest.mark.parametrize(
    "layout",
    [
        "{node}{service}",
        "$ docker node inspect self\n{node}\n[root@a ~]# sudo docker service inspect x\n{service}\n",
        "```json\r\n{node}\r\n```\r\n\r\n```\nPS C:\\> docker inspect -f '{{{{json .}}}}' x\n{service}```",
    ],
    ids=["joined", "prompts", "fences"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pasted_output_reads_like_saved_output(tmp_path, layout, encoding):
    path = tmp_path / "pasted.txt"
    text = layout.format(node=NODE.read_text("utf-8"), service=SERVICE.read_text("utf-8"))
    path.write_bytes(text.encode(encoding))
    assert import_docker([path], None, Notes()) == [ONE_OF_FIVE]


@pytest.mark.parametrize(
    ("mode", "count"),
    [
        (None, 1),
        ({"Replicated": {}}, 1),
        ({"Replicated": {"Replicas": 0}}, 0),
        ({"Replicated": {"Replicas": 3}, "Global": None}, 3),
        ({"ReplicatedJob": {"MaxConcurrent": 4, "TotalCompletions": 9}}, 4),
        ({"ReplicatedJob": {"MaxConcurrent": 4, "TotalCompletions": 2}}, 2),
    ],
)
def test_replicas(imported, mode, count):
    case, _ = imported(node(), service(mode))
    assert list(submitted(case)) == [f"web.{slot}" for slot in range(1, count + 1)]


def test_a_global_service_has_one_task_on_each_node_that_suits_it(imported):
    nodes = [node("a"), node("b"), node("c", Availability="drain"), node("d", Role="manager")]
    nodes += [node("e", status={"State": "down"}), node("b") | {"ID": "twin"}]
    case, notes = imported(*nodes, service({"Global": {}}, constraints=["node.role!=Manager"]))
    assert placements(case) == {"web.a": "a", "web.id-b": "id-b", "web.twin": "twin"}
    assert len(submitted(case)) == 3
    assert "Left out nodes that are not ready: e" in notes


def test_a_global_service_on_one_node_needs_no_labels(imported):
    case, _ = imported(node(), service({"Global": {}}))
    assert placements(case) == {"web.a": "a"}
    assert OPERATIONS["history"].outside(case, Dialect()) is None


@pytest.mark.parametrize(
    ("constraint", "runs"),
    [
        ("node.labels.zone == east", True),
        ("Node.Labels.zone==east", True),
        ("node.labels.Zone==east", False),
        ("node.labels.rack!=1", True),
        ("node.labels.node.role==boss", True),
        ("node.role==boss", False),
        ("engine.labels.disk==ssd", True),
        ("node.labels.disk==ssd", False),
        ("node.id==id-a", True),
        ("node.hostname!=a", False),
        ("node.ip==10.0.1.7", True),
        ("node.ip==10.0.1.0/24", True),
        ("node.ip!=10.0.0.0/8", False),
        ("node.ip==2001:db8::/32", False),
        ("zone==east", False),
        ("zone!=west", False),
    ],
)
def test_a_constraint_means_what_it_does_in_docker(imported, constraint, runs):
    host = node(Labels={"zone": "east", "node.role": "boss"}, status={"Addr": "10.0.1.7"})
    case, _ = imported(host, service(constraints=[constraint]))
    assert placements(case) == ({"web.1": "a"} if runs else {})
    assert len(case["events"][0]["node"].get("labels", {})) <= 1


def test_a_later_version_of_a_node_is_its_update(imported):
    later = node(index=9, Availability="Pause", resources={"GenericResources": generic(gpu="B")})
    case, _ = imported(later, service(), node(), node())
    assert [event.get("node") for event in case["events"]] == [
        {"id": "a", "resources": {"gpu": ["A", "B"]}},
        None,
        {"id": "a", "resources": {"gpu": ["B"]}, "availability": "pause"},
    ]


def test_generic_kinds_keep_apart_from_the_built_in_ones(imported):
    zero = {"DiscreteResourceSpec": {"Kind": "ssd"}}
    case, _ = imported(node(resources={"NanoCPUs": 2**63 - 1, "GenericResources": [*generic(cpu=2), zero]}))
    assert case["events"][0]["node"]["resources"] == {"cpu": 2**63 - 1, "generic.cpu": 2, "ssd": 0}


def test_a_node_and_its_tasks_become_an_enforce_case(imported):
    evicted = {"Status": {"State": "rejected", "Err": "assigned node no longer meets constraints"}}
    case, notes = imported(
        node(),
        task("replaced", **evicted),
        task("runs", "preparing"),
        task("evicted-first", slot=2, CreatedAt="1", **evicted),
        task("evicted-last", slot=2, holds="B", CreatedAt="2", **evicted),
        task("done", "complete", slot=3),
        task("stopping", slot=4, DesiredState="shutdown"),
        task("elsewhere", slot=5, NodeID="id-b"),
        task("unplaced", "pending", slot=6, NodeID=None),
    )
    assert {it["id"]: (it["state"], it["assignment"]) for it in case["tasks"]} == {
        "runs": ("running", {"gpu": ["A"]}),
        "evicted-last": ("running", {"gpu": ["B"]}),
        "done": ("finished", {"gpu": ["A"]}),
    }
    assert OPERATIONS["enforce"].outside(case, Dialect()) is None
    assert "failed or were shut down: evicted-first, replaced, stopping" in notes
    assert "not in the case: elsewhere" in notes
    assert "keeps them): unplaced" in notes


def test_tasks_stand_in_for_their_services_replicas(imported):
    tasks = [task("x", slot=2), task("y", "complete", slot=3)]
    case, notes = imported(node(), service({"Replicated": {"Replicas": 3}}), *tasks, op="history")
    assert list(submitted(case)) == ["y", "x", "web.1", "web.3"]
    assert case["events"][2] == {"event": "finish", "task": "y"}
    assert "(--op enforce keeps both): x, y" in notes


def test_enforce_gives_a_case_for_each_node(imported):
    tasks = [task("x"), task("y", slot=2, holds="B", NodeID="id-b")]
    cases, notes = imported(node("a"), node("b"), node("c"), *tasks, op="enforce")
    assert [(it["node"]["id"], it["tasks"][0]["assignment"]["gpu"]) for it in cases] == [
        ("a", ["A"]),
        ("b", ["B"]),
    ]
    assert "Left out nodes without tasks: c" in notes


def test_daemon_settings_alone_are_terms_to_parse(imported):
    case, _ = imported({"node-generic-resources": ["gpu=A", "gpu=1"]})
    assert case == {"op": "parse_resources", "terms": ["gpu=A", "gpu=1"]}


def test_daemon_settings_stand_in_for_a_node():
    notes = Notes()
    (case,) = import_docker([DAEMON, SERVICE], None, notes)
    resources = {"NVIDIA-GPU": ["GPU-45cbf7b3", "GPU-9e01a2d4"], "vram": 11000}
    assert case["events"][0]["node"] == {"id": "node", "resources": resources}
    assert submitted(case)["transcoder.1"]["reservation"] == {"NVIDIA-GPU": 1}
    assert any(line.startswith("Left out CPU and memory") for line in notes.lines())


@pytest.mark.parametrize(
    ("nodes", "resources", "note"),
    [
        ([node(resources={"NanoCPUs": 1})], {"cpu": 1, "gpu": 3}, "reports no generic resources"),
        ([node()], {"gpu": ["A", "B"]}, "differ from the node's own report"),
        ([node(), node("b")], {"gpu": ["A", "B"]}, "cannot be matched to one node"),
    ],
)
def test_a_nodes_own_report_outranks_daemon_settings(imported, nodes, resources, note):
    case, notes = imported({"node-generic-resources": ["gpu=3"]}, *nodes)
    assert case["events"][0]["node"]["resources"] == resources
    assert note in notes


def test_other_objects_are_left_out_with_a_word(imported):
    container, listing = {"Id": "c", "State": {}}, {"ID": "n", "Hostname": "a", "Status": "Ready"}
    case, notes = imported(container, node(), listing, service())
    assert placements(case) == {"web.1": "a"}
    assert "Left out objects that are not the `inspect` output" in notes


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([service()], "the files hold no node"),
        ([node(), node(Role="manager")], "object 2: 'id-a': another object has this ID and Version.Index"),
        ([node(resources={"NanoCPUs": 0.5})], "Resources.NanoCPUs: expected a whole number of 0 or more"),
        ([node(resources={"NanoCPUs": 2**63})], "Resources.NanoCPUs: is more than Docker can count"),
        ([node(resources={"NanoCpus": 1})], "unknown field 'NanoCpus'; did you mean 'NanoCPUs'?"),
        ([node(resources={"GenericResources": generic(gpu="AA")})], "GenericResources: 'A' is there twice"),
        ([node(resources={"GenericResources": generic(gpu="A") + generic(gpu=1)})], "which is meant?"),
        ([node(Availability="paused")], "Spec.Availability: unknown value 'paused'; did you mean 'pause'?"),
        ([node(), service(constraints=["zone=a"])], "Constraints[0]: 'zone=a' is not of the form"),
        ([node(), service({"Global": {}, "Replicated": {}})], "Spec.Mode: is both Replicated and Global"),
        ([node(), service(reservations={"GenericResources": generic(gpu="A")})], "reserves counts only"),
        ([node(), service({"Replicated": {"Replicas": 10**15}})], "web.51 is past the limit of 50 tasks"),
        ([node(), task("x", holds="")], "'x' does not say which 'gpu' it holds; try --op history"),
        ([node(), {"node-generic-resources": ["gpu"]}], "not of the form kind=value: 'gpu'"),
        ([{"node-generic-resource": ["gpu=1"]}], "did you mean 'node-generic-resources'?"),
        ([ONE_OF_FIVE], "is a case already"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_is_refused(imported, monkeypatch, objects, message):
    monkeypatch.setattr(cluster, "MAX_TASKS", 50)
    with pytest.raises(InputError) as caught:
        imported(*objects)
    assert message in str(caught.value)


def test_the_case_is_utf_8_in_any_locale(tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    done = fitlaws(tmp_path, "import", "docker", "-", stdin=json.dumps(node("Zürich"), ensure_ascii=False))
    assert json.loads(done.stdout)["events"][0]["node"]["id"] == "Zürich"


def test_a_kind_that_no_node_has_is_pointed_out(imported):
    case, notes = imported(node(), service(reservations={"GenericResources": generic(GPU=1)}))
    assert placements(case) == {}
    assert "No node has any 'GPU', which is reserved by: web.1" in notes
