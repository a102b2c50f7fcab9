"""Nodes, tasks and events in a few words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fitlaws.core.operation import Failure, Violation
from fitlaws.core.wire import Case
from fitlaws.domains.cluster.arithmetic import Data, show_constraint, show_resources


def show_node(node: Data) -> str:
    notes = [f"reserved {show_resources(node['reserved'])}"] if "reserved" in node else []
    notes += [f"task limit {node['max_tasks']}"] if "max_tasks" in node else []
    notes += [f"unhealthy {show_resources(node['unhealthy'])}"] if "unhealthy" in node else []
    notes += [f"label {label}={value}" for label, value in node.get("labels", {}).items()]
    notes += [node["availability"]] if "availability" in node else []
    return show_resources(node["resources"]) + (f" ({', '.join(notes)})" if notes else "")


def show_constraints(task: Data) -> str:
    shown = " ".join(map(show_constraint, task.get("constraints", ())))
    return f" where {shown}" if shown else ""


def show_demand(task: Data) -> str:
    if "parts" in task:
        return ", ".join(f"{part['phase']} {show_resources(part['reservation'])}" for part in task["parts"])
    return show_resources(task["reservation"])


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of equal length, lined up. No cell is padded beyond 100 characters."""
    widths = [min(max(map(len, column)), 100) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def show_event(event: Data) -> str:
    match event["event"]:
        case "node":
            return f"node {event['node']['id']} {show_node(event['node'])}"
        case "submit":
            task = event["task"]
            return f"submit {task['id']} {show_demand(task)}{show_constraints(task)}"
        case "resize":
            return f"resize {event['task']} {show_resources(event['reservation'])}"
    return f"{event['event']} {event.get('task', event.get('node', ''))}".rstrip()


def _show_running(running: Data) -> str:
    def one(name: str, place: Data) -> str:
        ids = {kind: it for kind, it in place.get("assignment", {}).items() if it and isinstance(it, list)}
        return f"{name}@{place['node']}" + (f" {show_resources(ids)}" if ids else "")

    return ", ".join(one(name, running[name]) for name in sorted(running)) or "-"


def describe_history(case: Case, answer: Any, violation: Violation | None) -> list[str]:
    if isinstance(answer, Failure):
        return columns([[str(step), show_event(event)] for step, event in enumerate(case["events"], 1)])
    rows = [["#", "event", "running", "waiting", ""]]
    for step, (event, seen) in enumerate(zip(case["events"], answer, strict=True)):
        mark = "← broke here" if violation and violation.step == step else ""
        waiting = ", ".join(seen["pending"]) or "-"
        rows.append([str(step + 1), show_event(event), _show_running(seen["running"]), waiting, mark])
    return columns(rows)
