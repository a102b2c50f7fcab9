"""Cases of `enforce`: tasks first, then a node whose capacity lies close to what they hold."""

from __future__ import annotations

from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.options import CaseOptions, Kind
from fitlaws.domains.cluster.read import read_node


def generate(source: Source, dialect: Dialect) -> Case:
    options = CaseOptions(source, dialect)
    count = source.between(2, source.size(5)) if source.feature("several-tasks", 0.7) else 1
    tasks = _tasks(source, dialect, count)
    live = sum(task["state"] in ("running", "starting") for task in tasks)
    node: dict[str, Any] = {"id": "n1", "resources": {}}
    unchanged = source.chance(0.25)
    for kind in options.kinds:
        holders = [task for task in tasks if kind is options.kinds[0] or source.chance(0.7)]
        changed = not unchanged and source.chance(0.75)
        if kind.named:
            have: Any = _share_ids(options, kind, holders, changed)
        else:
            have = _share_amounts(options, kind, holders, changed)
        if kind.may_change_type and source.chance(0.6):
            have = kind.amount(len(have)) if kind.named else kind.some_ids(min(have, 6))
        elif not kind.named:
            have = kind.amount(have)
        if options.zero_capacity and source.chance(0.6):
            have = [] if isinstance(have, list) else 0
        if not (options.absent_kind and source.chance(0.6)):
            node["resources"][kind.name] = have
    if dialect.reserved and source.feature("reserved-share", 0.15):
        for kind in options.kinds:
            if (have := node["resources"].get(kind.name)) and not isinstance(have, list):
                steps = int(have * kind.per_unit)
                share = kind.up_to(steps)
                node["resources"][kind.name] = kind.amount(steps + (0 if source.chance(0.3) else share))
                node.setdefault("reserved", {})[kind.name] = kind.amount(share)
    if dialect.max_tasks and source.feature("task-limit", 0.12):
        node["max_tasks"] = max(1, live + source.pick((0, -1, 1, -2)))
    if dialect.labels and source.feature("constraints", 0.25):
        if labels := options.labels():
            node["labels"] = labels
        for task in tasks:
            if task is tasks[0] or source.chance(0.5):
                task["constraints"] = options.constraints(labels)
    if dialect.availability and source.feature("inactive-node", 0.06):
        node["availability"] = source.pick(dialect.availability)
    return {"op": "enforce", "node": read_node(node, "node"), "tasks": tasks}


def _tasks(source: Source, dialect: Dialect, count: int) -> list[dict[str, Any]]:
    others = []
    if source.feature("ended-task", 0.25):
        others += ["finished", "failed"] if "failed" in dialect.states else ["finished"]
    for state in ("pending", "starting"):
        if state in dialect.states and source.feature(f"{state}-task", 0.1):
            others.append(state)
    return [
        {
            "id": f"t{number}",
            "state": source.pick(others) if others and source.chance(0.45) else "running",
            "reservation": {},
            "assignment": {},
        }
        for number in range(1, count + 1)
    ]


def _share_amounts(options: CaseOptions, kind: Kind, holders: list[dict[str, Any]], changed: bool) -> int:
    """Give each holder an amount, and return the node's capacity in steps."""
    source = options.source
    held = []
    for task in holders:
        steps = 0 if options.zero_request and source.chance(0.5) else kind.steps()
        task["reservation"][kind.name] = amount = kind.amount(steps)
        if task["state"] != "pending":
            task["assignment"][kind.name] = amount
        if task["state"] in ("running", "starting"):
            held.append(steps)
    total = sum(held)
    if not total:
        return kind.steps()
    if not changed:
        return kind.above(total) if source.chance(0.5) else total
    if source.chance(0.25):
        return kind.up_to(total)
    return kind.near(sum(source.sample(held, source.between(1, len(held)))))


def _share_ids(options: CaseOptions, kind: Kind, holders: list[dict[str, Any]], changed: bool) -> list[str]:
    """Give each holder ids of its own, and return the ids that the node has now."""
    source = options.source
    unused = kind.some_ids(min(2 * len(holders) + 1, len(kind.ids)))
    every = list(unused)
    have: list[str] = []
    for task in holders:
        count = 0 if options.zero_request and source.chance(0.5) else 1 + source.chance(0.3)
        if task["state"] in ("running", "starting"):
            if count > len(unused):
                continue
            ids, unused = unused[:count], unused[count:]
            have += ids
        else:
            ids = source.sample(every, count)  # Its devices may have gone to another task since.
        task["reservation"][kind.name] = len(ids)
        if task["state"] != "pending":
            task["assignment"][kind.name] = ids
    if changed:
        have = [each for each in have if not source.chance(0.4)]
    have += unused[: source.between(0 if have else 1, 2)]
    return source.sample(have, len(have))
