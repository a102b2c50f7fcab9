"""What a scheduler must never do, checked on one step of a history."""

from __future__ import annotations

from collections import Counter

from fitlaws.core.operation import UNTESTED, LawResult, Violation
from fitlaws.domains.cluster.arithmetic import (
    Data,
    Resources,
    broken_constraint,
    ids_in,
    is_active,
    misfit,
    overload,
    show_resources,
    usable,
)
from fitlaws.domains.cluster.state import Timeline, normalised


def accounts_for_tasks(now: Timeline) -> LawResult:
    listed = [*now.running, *now.pending]
    for name in listed:
        if name not in now.tasks:
            return Violation("unknown-task", f"{name} is listed, but was never submitted", "not listed")
        if name in now.ended:
            return Violation("ended-task-listed", f"{name} is still listed, but has ended", "not listed")
    if len(set(listed)) < len(listed):
        name = Counter(listed).most_common(1)[0][0]
        return Violation("listed-twice", f"{name} is listed twice", "running or pending, once")
    submitted = [now.event["task"]["id"]] if now.event["event"] == "submit" else []
    for name in now.was_pending + submitted + (now.evicted if now.dialect.requeue else []):
        if name not in now.ended and name not in now.running and name not in now.pending:
            return Violation("task-lost", f"{name} neither runs nor waits", "running or pending")
    for name, place in now.running.items():
        if place["node"] not in now.nodes and (name in now.placed or now.dialect.node_remove != "keep"):
            detail = f"{name} runs on {place['node']}, which is not in the cluster"
            return Violation("node-gone", detail, "another node, or pending")
    return None


def _newcomers(now: Timeline) -> list[tuple[str, Data]]:
    return [(name, now.nodes[now.running[name]["node"]]) for name in now.placed]


def _exceeds(now: Timeline, name: str, node: Data, capacity: Resources) -> tuple[str, str] | None:
    """Judges only what the task takes: a node that shrank earlier may be over in other ways."""
    own = now.holding(name, now.running[name])
    numbers = [kind for kind, amount in own.items() if amount and type(amount) is not list]
    others = [
        {kind: held[kind] for kind in numbers if held.get(kind) and type(held[kind]) is not list}
        for held in now.held_on(node["id"], but=[name])
    ]
    return misfit([*others, {kind: it for kind, it in own.items() if it}], capacity, now.dialect)


def no_overcommit(now: Timeline) -> LawResult:
    for name, node in _newcomers(now):
        if reason := _exceeds(now, name, node, node["resources"]):
            return Violation(reason[0], f"{name} started on {node['id']}, but {reason[1]}", f"{name} waits")
    return None if now.placed else UNTESTED


def keeps_reserved_share(now: Timeline) -> LawResult:
    outcome: LawResult = UNTESTED
    for name, node in _newcomers(now):
        if node.get("reserved"):
            outcome = None
            if reason := _exceeds(now, name, node, usable(node)):
                detail = f"{name} started on {node['id']}, but less the reserved share, {reason[1]}"
                return Violation("share-used", detail, f"{name} waits")
    return outcome


def task_limit(now: Timeline) -> LawResult:
    outcome: LawResult = UNTESTED
    for name, node in _newcomers(now):
        if "max_tasks" in node:
            outcome = None
            if (count := len(now.on(node["id"]))) > node["max_tasks"]:
                detail = f"{name} started on {node['id']}, but {count} tasks > {node['max_tasks']}"
                return Violation("over-task-limit", detail, f"{name} waits")
    return outcome


def one_holder(now: Timeline) -> LawResult:
    if not now.placed or not now.dialect.assignments:
        return UNTESTED
    holders: dict[tuple[str, str, str], str] = {}
    for name, place in now.running.items():
        for kind in place["assignment"]:
            for each in ids_in(place["assignment"], kind):
                other = holders.setdefault((place["node"], kind, each), name)
                if other != name:
                    detail = f"{other} and {name} both hold {kind} {each} of {place['node']}"
                    return Violation("two-holders", detail, "one holder")
    return None if holders else UNTESTED


def holds_what_it_reserved(now: Timeline) -> LawResult:
    names = now.placed + ([now.resized[0]] if now.resized else [])
    for name in names:
        given = now.running[name]["assignment"]
        counts = {kind: len(set(it)) if isinstance(it, list) else it for kind, it in given.items() if it}
        reserved = normalised(now.demands[name])
        if counts != reserved:
            less = any(counts.get(kind, 0) < count for kind, count in reserved.items())
            detail = f"{name} holds {show_resources(given)}, but reserved {show_resources(now.demands[name])}"
            node = now.nodes[now.running[name]["node"]]
            excess = [kind for kind, count in counts.items() if count > reserved.get(kind, 0)]
            took_all = all(now.free(node, kind, now.held_on(node["id"])) == 0 for kind in excess)
            return Violation(
                "holds-less" if less else "holds-more", detail, now.demands[name], extent=took_all
            )
    return None if names else UNTESTED


def healthy_devices(now: Timeline) -> LawResult:
    outcome: LawResult = UNTESTED
    for name, node in _newcomers(now):
        for kind, ids in node.get("unhealthy", {}).items():
            outcome = None
            for each in ids_in(now.running[name]["assignment"], kind):
                if each in ids:
                    detail = f"{name} was given {kind} {each}, which is unhealthy"
                    return Violation("unhealthy-device", detail, "a healthy device")
    return outcome


def constraints_hold(now: Timeline) -> LawResult:
    outcome: LawResult = UNTESTED
    for name, node in _newcomers(now):
        if now.tasks[name].get("constraints"):
            outcome = None
            if broken := broken_constraint(now.tasks[name], node, now.dialect):
                detail = f"{name} started on {node['id']}, which does not meet {broken}"
                return Violation("constraint-broken", detail, "another node, or pending")
    return outcome


def respects_availability(now: Timeline) -> LawResult:
    outcome: LawResult = UNTESTED
    for node in now.nodes.values():
        if is_active(node):
            continue
        outcome = None
        for name in now.on(node["id"]):
            if name in now.placed or node["availability"] == "drain":
                detail = f"{name} runs on {node['id']}, which is set to {node['availability']}"
                symptom = "starts-there" if name in now.placed else "not-drained"
                return Violation(symptom, detail, "another node, or pending")
    return outcome


def survivors_fit(now: Timeline) -> LawResult:
    if now.event["event"] != "node" or not is_active(node := now.event["node"]):
        return UNTESTED
    survivors = [name for name in now.on(node["id"]) if name not in now.placed]
    if reason := overload(node, now.held_on(node["id"], but=now.placed), now.dialect):
        return Violation(
            reason[0], f"{node['id']} kept {', '.join(survivors)}, but {reason[1]}", "an eviction"
        )
    for name in survivors:
        if broken := broken_constraint(now.tasks[name], node, now.dialect):
            detail = f"{node['id']} kept {name}, but does not meet {broken}"
            return Violation("constraint-broken", detail, f"{name} is evicted")
    return None if survivors or now.evicted else UNTESTED


def resize_is_checked(now: Timeline) -> LawResult:
    if now.resized is None:
        return UNTESTED
    name, old = now.resized
    node, new = now.nodes.get(now.running[name]["node"]), now.event["reservation"]
    if node is None or normalised(old) == normalised(new):
        return UNTESTED
    held = now.held_on(node["id"], but=[name, *now.placed])
    if now.demands[name] is new:
        grown = {kind: count for kind, count in new.items() if count > old.get(kind, 0)}
        if any(count > now.free(node, kind, held) for kind, count in grown.items()):
            detail = f"{name} grew to {show_resources(new)}, for which {node['id']} has no room"
            return Violation("grows-past-capacity", detail, old)
    elif is_active(node) and not any(overload(node, [*held, it], now.dialect) for it in (old, new)):
        return Violation("refuses-what-fits", f"{name} was denied {show_resources(new)}, which fits", new)
    return None
