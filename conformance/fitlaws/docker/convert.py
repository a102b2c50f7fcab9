"""Writes a cluster as a case. Labels are there only if a constraint asks about them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from fitlaws.core.registry import read_case
from fitlaws.core.wire import Data
from fitlaws.docker.cluster import Cluster, Work
from fitlaws.docker.constraints import DockerConstraint, fold
from fitlaws.docker.inspect import DockerNode, DockerTask, Inventory
from fitlaws.docker.notes import Notes
from fitlaws.docker.resources import BUILT_IN
from fitlaws.errors import InputError
from fitlaws.formats.files import naming


def import_docker(paths: Sequence[Path], op: str | None, notes: Notes) -> list[Data]:
    """One case, but for `enforce` on several nodes. Without an `op`, what the files hold decides."""
    inventory = Inventory(paths, notes)
    if inventory.daemons and not (inventory.nodes or inventory.services or inventory.tasks or op):
        return [{"op": "parse_resources", "terms": terms} for terms in _only_terms(inventory, notes)]
    cluster = Cluster(inventory, notes)
    if not cluster.nodes:
        raise InputError("the files hold no node; add the output of `docker node inspect NODE`")
    offered = {kind for versions in cluster.nodes.values() for node in versions for kind in node.resources}
    for work in cluster.work:
        for kind in work.demand.reservation.keys() - offered:
            notes.remark(f"No node has any {kind!r}, which is reserved by", work.name)
    op = op or _fitting_op(cluster, len(inventory.nodes))
    cases = _enforce(cluster, notes) if op == "enforce" else [_history(cluster, notes)]
    with naming("the files make no valid case"):
        return [read_case(case).data for case in cases]


def _fitting_op(cluster: Cluster, nodes: int) -> str:
    """Only `enforce` can keep a job's completed task on its node, and only a history has tasks that wait."""
    placed = [work.task.state for work in cluster.work if work.task and work.task.node]
    all_on_one = nodes == 1 and 0 < len(placed) == len(cluster.work)
    return "enforce" if all_on_one or "finished" in placed else "history"


def _only_terms(inventory: Inventory, notes: Notes) -> list[list[str]]:
    for daemon in inventory.daemons:
        if daemon.labels:
            notes.left_out("labels that no constraint asks about", daemon.source)
    terms = sorted({daemon.terms for daemon in inventory.daemons if daemon.terms})
    if not terms:
        raise InputError("the files hold no node, and no node-generic-resources")
    return [list(each) for each in terms]


def _node(node: DockerNode, name: str, asked: set[str], notes: Notes) -> dict[str, object]:
    own = {
        label for label in node.labels if not label.startswith("node.") or label.startswith("node.labels.")
    }
    if own - asked:
        notes.left_out("labels that no constraint asks about", name)
    labels = {label: fold(value) for label, value in node.labels.items() if label in asked}
    return {"id": name, "resources": node.resources, "labels": labels, "availability": node.availability}


def _task(work: Work, constraints: Iterable[DockerConstraint]) -> dict[str, object]:
    return {
        "id": work.name,
        "reservation": work.demand.reservation,
        "constraints": [constraint.data() for constraint in constraints],
    }


def _pin(cluster: Cluster, work: Work) -> list[DockerConstraint]:
    if not work.home or len(cluster.nodes) == 1:
        return []
    name = cluster.node_names[work.home]
    if all(node.labels.get("node.hostname") == name for node in cluster.nodes[work.home]):
        return [DockerConstraint("node.hostname", "==", name)]
    return [DockerConstraint("node.id", "==", work.home)]


def _history(cluster: Cluster, notes: Notes) -> Data:
    """Add the nodes, submit the tasks, and update each node: that is when the enforcer looks at them."""

    def rank(work: Work) -> int:
        """What has ended comes first, and what already runs gets its room before what waits."""
        return ["finished", "running", "pending"].index(work.task.state if work.task else "pending")

    events: list[dict[str, object]] = []
    asked: set[str] = set()
    for work in sorted(cluster.work, key=rank):
        constraints = [*work.demand.constraints, *_pin(cluster, work)]
        asked.update(constraint.label for constraint in constraints)
        events.append({"event": "submit", "task": _task(work, constraints)})
        if work.task and work.task.state == "finished":
            events.append({"event": "finish", "task": work.name})
        if work.task and work.task.node:
            notes.left_out("where tasks run and which devices they hold (--op enforce keeps both)", work.name)
    added, updated = [], []
    for key, name in sorted(cluster.node_names.items(), key=lambda item: item[1]):
        if key in cluster.nodes:
            first, *later = [_node(node, name, asked, notes) for node in cluster.nodes[key]]
            added.append({"event": "node", "node": first})
            updated += [{"event": "node", "node": node} for node in later or [first]]
            if not events:
                notes.remark("There is no service or task, so nothing will run on", name)
    return {"op": "history", "events": [*added, *events, *updated]}


def _enforce(cluster: Cluster, notes: Notes) -> list[Data]:
    """Each node as it is now, with the tasks that are on it."""
    on: dict[str, list[dict[str, object]]] = defaultdict(list)
    asked: dict[str, set[str]] = defaultdict(set)
    for work in cluster.work:
        if work.task and work.task.node:
            node = cluster.nodes[work.task.node][-1]
            on[work.task.node].append(_placed_task(work, work.task, node, notes))
            asked[work.task.node].update(constraint.label for constraint in work.demand.constraints)
        else:
            notes.left_out("tasks that have no node yet (--op history keeps them)", work.name)
    if not on:
        raise InputError(
            "the files hold no task on one of their nodes; add the output of `docker inspect TASK`"
        )
    cases = []
    for key, versions in cluster.nodes.items():
        name = cluster.node_names[key]
        if key not in on:
            notes.left_out("nodes without tasks", name)
            continue
        if len(versions) > 1:
            notes.left_out("all but the newest version", name)
        newest = _node(versions[-1], name, asked[key], notes)
        cases.append({"op": "enforce", "node": newest, "tasks": on[key]})
    return cases


def _placed_task(work: Work, task: DockerTask, node: DockerNode, notes: Notes) -> dict[str, object]:
    data = _task(work, work.demand.constraints) | {"state": task.state}
    reservation = dict(work.demand.reservation)
    for kind, held in task.assigned.items():
        count = len(held) if isinstance(held, list) else held
        if reservation.get(kind, 0) != count:
            notes.remark(
                "These hold other amounts than they reserved, and what they hold was taken", work.name
            )
            reservation[kind] = count
    for kind, count in reservation.items():
        unknown = count and kind not in task.assigned and isinstance(node.resources.get(kind), list)
        if unknown and task.state == "running":
            raise InputError(f"the task {work.name!r} does not say which {kind!r} it holds; try --op history")
    built_in = {kind: count for kind, count in reservation.items() if kind in BUILT_IN.values()}
    return data | {"reservation": reservation, "assignment": built_in | task.assigned}
