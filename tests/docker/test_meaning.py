"""An imported case means what its files mean to Docker. All the output of Docker here is made up."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data" / "docker"


def saved(name):
    return json.loads((DATA / f"{name}.json").read_text())


def constrain(spec, *constraints):
    spec["Placement"]["Constraints"] = list(constraints)


def twin(node):
    return node | {"ID": "n2", "Description": node["Description"] | {"Hostname": "h2"}}


def job(mode):
    return {"ID": "s2", "Spec": {"Name": "backup", "Mode": {mode: {}}}}


def pins(case):
    tasks = [event["task"] for event in case["events"] if event["event"] == "submit"]
    return {task["id"]: [it["value"] for it in task.get("constraints", [])] for task in tasks}


@pytest.fixture
def imported(command, project):
    """Writes case.json, and gives the case and the notes."""

    def run(objects, *options):
        done = command("import", "docker", project("docker.json", objects), *options)
        assert done.status == 0, done.err
        project("case.json", done.out)
        return json.loads(done.out), done.err

    return run


@pytest.fixture
def answer(command):
    """What a target says to case.json, and the exit status."""

    def run(target="reference"):
        done = command("replay", "case.json", target, "--no-baseline", "--json", "report.json")
        (replay,) = done.report["targets"][0]["replays"]
        return replay["observed"], done.status

    return run


@pytest.mark.parametrize("target", ["reference", pytest.param("swarmkit", marks=pytest.mark.target)])
class TestOnTheReferenceAndOnSwarmKit:
    def test_a_task_with_stale_constraints_stays(self, imported, answer, target):
        _, notes = imported(saved("stale-constraint"))
        assert answer(target) == ([], 0)
        assert "Left out a task's own constraints, since its service's count: t1" in notes

        imported(saved("stale-constraint"), "--op=history")
        steps, status = answer(target)
        assert (list(steps[-1]["running"]), status) == (["t1"], 0)

    def test_a_task_goes_if_only_its_services_constraints_are_broken(self, imported, answer, target):
        node, service, task = saved("stale-constraint")
        constrain(service["Spec"]["TaskTemplate"], "node.labels.zone==a")
        constrain(task["Spec"])
        imported([node, service, task])
        assert answer(target) == (["t1"], 0)

    def test_a_value_in_another_case_runs(self, imported, answer, target):
        imported(saved("case-fold"))
        steps, status = answer(target)
        assert (list(steps[-1]["running"]), status) == (["web.1"], 0)

    @pytest.mark.parametrize(
        ("label", "constraint", "evicted"),
        [("East", "==eAST", []), ("East", "!=east", ["t1"])],
    )
    def test_case_is_ignored_on_both_sides(self, imported, answer, target, label, constraint, evicted):
        node, service, task = saved("stale-constraint")
        node["Spec"]["Labels"]["zone"] = label
        constrain(service["Spec"]["TaskTemplate"], f"node.labels.zone{constraint}")
        imported([node, service, task])
        assert answer(target) == (evicted, 0)


def test_a_task_keeps_its_own_reservation(imported):
    node, service, task = saved("stale-constraint")
    service["Spec"]["TaskTemplate"]["Resources"]["Reservations"] = {"NanoCPUs": 9}
    task["Spec"]["Resources"]["Reservations"] = {"NanoCPUs": 2}
    case, _ = imported([node, service, task])
    assert case["tasks"][0]["reservation"] == {"cpu": 2}


def test_without_its_service_a_task_keeps_its_constraints_with_a_note(imported, answer):
    node, _, task = saved("stale-constraint")
    _, notes = imported([node, task])
    assert answer() == (["t1"], 0)
    assert "Without its service, a task's constraints and mode are a guess: t1" in notes


def test_a_global_service_reaches_a_host_with_capitals(imported, answer):
    node, service = saved("case-fold")
    node["Description"]["Hostname"] = "Render-01"
    service["Spec"]["Mode"] = {"Global": {}}
    imported([node, twin(node), service])
    steps, _ = answer()
    assert [it["node"] for it in steps[-1]["running"].values()] == ["Render-01", "h2"]


@pytest.mark.target
def test_a_completed_job_pushes_out_the_running_task_on_swarmkit(imported, answer):
    imported(saved("job-with-services"))
    assert answer("swarmkit@v2.1.2") == (["zzz"], 1)
    assert answer() == ([], 0)


def test_neither_services_nor_other_nodes_change_the_case_of_a_completed_job(imported):
    node, *services, done, running = objects = saved("job-with-services")
    case, _ = imported(objects)
    assert [(it["id"], it["state"]) for it in case["tasks"]] == [("aaa", "finished"), ("zzz", "running")]
    assert imported([node, done, running])[0] == case
    assert imported([*objects, twin(node)])[0] == case
    services[0]["Spec"]["Name"] = "web"
    assert imported(objects)[0] == case


def test_a_replica_that_has_no_node_yet_makes_it_a_history(imported):
    node, service, task = saved("stale-constraint")
    service["Spec"]["Mode"]["Replicated"]["Replicas"] = 2
    assert list(pins(imported([node, service, task])[0])) == ["t1", "web.2"]


@pytest.mark.parametrize("services", [[], [job("ReplicatedJob")]], ids=["tasks", "tasks-and-service"])
def test_slot_0_of_a_replicated_job_is_not_pinned(imported, services):
    *nodes, first, second = saved("job-slot0")
    assert pins(imported([*nodes, *services, first, second])[0]) == {"j0": [], "j1": []}
    assert pins(imported([*nodes, *services, first])[0]) == {"j0": []}


def test_global_tasks_are_still_pinned(imported):
    *nodes, first, _ = saved("job-slot0")
    elsewhere = first | {"ID": "j1", "NodeID": "n2"}
    assert pins(imported([*nodes, job("GlobalJob"), first])[0]) == {"j0": ["h1"]}
    assert pins(imported([*nodes, first | {"JobIteration": None}])[0]) == {"j0": ["h1"]}
    assert pins(imported([*nodes, first, elsewhere])[0]) == {"j0": ["h1"], "j1": ["h2"]}


@pytest.mark.parametrize(
    ("state", "iteration", "tasks"),
    [("running", {}, {"j1"}), ("complete", {}, {"j1"}), ("complete", {"Index": 3}, {"j0", "j1"})],
)
def test_slot_0_has_its_successor_on_any_node_in_the_same_run(imported, state, iteration, tasks):
    *nodes, first, _ = saved("job-slot0")
    evicted = first | {"Status": {"State": "rejected", "Err": "assigned node no longer meets constraints"}}
    other = first | {"ID": "j1", "NodeID": "n2", "Status": {"State": state}, "JobIteration": iteration}
    case, _ = imported([*nodes, evicted, other], "--op=history")
    assert pins(case) == {name: [] for name in tasks}
