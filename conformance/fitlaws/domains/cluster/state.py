"""Follows a history and its observations, and works out what changed at each step."""

from __future__ import annotations

from typing import Any

from fitlaws.core.dialect import Dialect
from fitlaws.domains.cluster.arithmetic import (
    Data,
    Resources,
    broken_constraint,
    demand,
    ids_in,
    is_active,
    number_in,
    overload,
    usable,
)


def normalised(resources: Resources) -> dict[str, Any]:
    """Resources without empty kinds and with ids in order, for comparing."""
    return {kind: sorted(it) if isinstance(it, list) else it for kind, it in resources.items() if it}


class Timeline:
    """The cluster as the events and the system's own observations describe it, after the latest step."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.nodes: dict[str, Data] = {}
        self.once_listed: dict[str, set[str]] = {}
        """For each node, the kinds that it has listed since it joined."""
        self.tasks: dict[str, Data] = {}
        self.demands: dict[str, Resources] = {}
        self.ended: set[str] = set()
        self.requeued: set[str] = set()
        self.used_nodes: set[str] = set()
        """Nodes that had a task before this step."""

        self.event: Data = {}
        self.no_op = False
        self.before: dict[str, Data] = {}
        self.running: dict[str, Data] = {}
        self.was_pending: list[str] = []
        self.pending: list[str] = []
        self.placed: list[str] = []
        """Tasks that run now, and did not run there with these devices before."""
        self.evicted: list[str] = []
        """Tasks that have not ended, and no longer run where and with what they did."""
        self.resized: tuple[str, Resources] | None = None
        """A running task that was asked to change size, and its reservation until then."""

    def advance(self, event: Data, observation: Data) -> None:
        self.event = event
        self.before, self.running = self.running, observation["running"]
        self.was_pending, self.pending = self.pending, observation["pending"]
        self.used_nodes.update(self.before[name]["node"] for name in self.placed)
        self.no_op = False
        self.resized = None
        self._apply(event)
        self.placed = [name for name in self.running if not self._stayed(name)]
        self.evicted = [name for name in self.before if name not in self.ended and not self._stayed(name)]
        self.requeued.update(self.evicted)

    def _apply(self, event: Data) -> None:
        match event["event"]:
            case "node":
                self.no_op = self.nodes.get(event["node"]["id"]) == event["node"]
                self.nodes[event["node"]["id"]] = event["node"]
                self.once_listed.setdefault(event["node"]["id"], set()).update(event["node"]["resources"])
            case "remove":
                del self.nodes[event["node"]], self.once_listed[event["node"]]
            case "submit":
                self.tasks[event["task"]["id"]] = event["task"]
                self.demands[event["task"]["id"]] = demand(event["task"])
            case "finish":
                self.ended.add(event["task"])
            case "resize":
                self._resize(event["task"], event["reservation"])

    def _resize(self, name: str, reservation: Resources) -> None:
        if name in self.before and name in self.running:
            self.resized = name, self.demands[name]
            checked = self.dialect.resize == "checked"
            if checked and normalised(self.running[name]["assignment"]) != normalised(reservation):
                return
        self.demands[name] = reservation

    def _stayed(self, name: str) -> bool:
        old, new = self.before.get(name), self.running.get(name)
        if old is None or new is None or old["node"] != new["node"]:
            return False
        if old == new or not self.dialect.assignments or (self.resized and self.resized[0] == name):
            return True
        return normalised(old["assignment"]) == normalised(new["assignment"])

    def holding(self, name: str, place: Data) -> Resources:
        """What a task takes from its node: the ids that it was given, and the numbers that it reserved."""
        given = place.get("assignment") or {}
        return {
            kind: given[kind] if type(given.get(kind)) is list else count
            for kind, count in self.demands[name].items()
        }

    def on(self, node_id: str) -> list[str]:
        return [name for name, place in self.running.items() if place["node"] == node_id]

    def held_on(self, node_id: str, but: list[str] | tuple[()] = ()) -> list[Resources]:
        return [
            self.holding(name, place)
            for name, place in self.running.items()
            if place["node"] == node_id and name not in but
        ]

    def has_room(self, node: Data, name: str, held: list[Resources]) -> bool:
        """Could the node take this task beside these holdings?"""
        dialect = self.dialect
        if not is_active(node) or len(held) >= node.get("max_tasks", len(held) + 1):
            return False
        capacity = usable(node)
        for kind, count in self.demands[name].items():
            if not count and dialect.zero_request == "listed" and kind not in capacity:
                return False
            if count > self.free(node, kind, held) or (ids_in(capacity, kind) and count.denominator != 1):
                return False
        return not broken_constraint(self.tasks[name], node, dialect) and not overload(node, held, dialect)

    def free(self, node: Data, kind: str, held: list[Resources]) -> Any:
        """How much of a kind, or how many healthy devices, these holdings leave."""
        have = node["resources"].get(kind)
        if type(have) is list:
            taken = {each for holding in held for each in ids_in(holding, kind)}
            taken.update(node.get("unhealthy", {}).get(kind, ()))
            return sum(each not in taken for each in have)
        amounts = (holding.get(kind, 0) for holding in held)
        return number_in(usable(node), kind, self.dialect) - sum(it for it in amounts if type(it) is not list)

    def had_to_go(self, name: str) -> bool:
        """Did a task that was just evicted have no place where it was?"""
        place, dialect = self.before[name], self.dialect
        node = self.nodes.get(place["node"])
        if node is None or node.get("availability") == "drain":
            return True
        if dialect.node_update == "keep":
            return False
        holding = self.holding(name, place)
        unhealthy = node.get("unhealthy", {})
        return bool(
            broken_constraint(self.tasks[name], node, dialect)
            or overload(node, [*self.held_on(node["id"], but=self.placed), holding], dialect)
            or any(each in ids_in(holding, kind) for kind, ids in unhealthy.items() for each in ids)
        )
