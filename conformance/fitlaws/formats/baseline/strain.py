"""Traits of a history that only the signatures of format 1 know. They are worked out if one names them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from fitlaws.core.wire import Case
from fitlaws.domains.cluster.arithmetic import Data, Resources, demand, usable

STRAINS = frozenset(
    {
        "overcommit-in-demand",
        "device-in-overhead",
        "capacity-past-63-bits",
        "waiting-past-63-bits",
        "running-past-63-bits",
    }
)


def strains(case: Case, answer: Any) -> frozenset[str]:
    """`overcommit-in-demand`: some node is over its limit on tasks, or in a kind that a waiting task names.

    `device-in-overhead`: a task's overhead asks for a kind that some node has had as ids.

    The others: the sum of one kind over the cluster's nodes, waiting tasks or running tasks needs 64 bits.
    """
    found = {"device-in-overhead"} if _device_in_overhead(case["events"]) else set()
    nodes: dict[str, Data] = {}
    demands: dict[str, Resources] = {}
    waiting: list[str] = []
    for event, observation in zip(case["events"], answer, strict=True):
        match event["event"]:
            case "node":
                nodes[event["node"]["id"]] = event["node"]
            case "remove":
                del nodes[event["node"]]
            case "submit":
                demands[event["task"]["id"]] = demand(event["task"])
                waiting = [*waiting, event["task"]["id"]]  # if only for a moment
            case "resize":
                demands[event["task"]] = event["reservation"]
        sums = {
            "capacity": _total(node["resources"] for node in nodes.values()),
            "waiting": _total(demands.get(name, {}) for name in {*waiting, *observation["pending"]}),
            "running": _total(demands.get(name, {}) for name in observation["running"]),
        }
        found.update(
            f"{what}-past-63-bits" for what, it in sums.items() if max(it.values(), default=0) >= 2**63
        )
        waiting = observation["pending"]
        wanted = _total(demands.get(name, {}) for name in waiting)
        for kind in _overcommitted(nodes.values(), observation["running"], demands) if waiting else ():
            if kind is None or kind in wanted:
                found.add("overcommit-in-demand")
    return frozenset(found)


def _device_in_overhead(events: Iterable[Data]) -> bool:
    named: set[str] = set()
    overhead: set[str] = set()
    for event in events:
        if event["event"] == "node":
            named.update(kind for kind, it in event["node"]["resources"].items() if isinstance(it, list))
        elif event["event"] == "submit":
            for part in event["task"].get("parts", ()):
                if part["phase"] == "overhead":
                    overhead.update(kind for kind, count in part["reservation"].items() if count)
    return bool(named & overhead)


def _total(maps: Iterable[Resources]) -> Counter[str]:
    total: Counter[str] = Counter()
    for resources in maps:
        total.update({kind: len(it) if isinstance(it, list) else it for kind, it in resources.items()})
    return total


def _overcommitted(
    nodes: Iterable[Data], running: Data, demands: dict[str, Resources]
) -> Iterator[str | None]:
    """Each kind that a node is over in, or None for its limit on tasks."""
    for node in nodes:
        held = [demands.get(name, {}) for name, place in running.items() if place["node"] == node["id"]]
        if len(held) > node.get("max_tasks", len(held)):
            yield None
        yield from _total(held) - _total([usable(node)])
