"""Reads a history's events, and checks that each may follow those before it."""

from __future__ import annotations

from typing import Any

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.wire import Case
from fitlaws.domains.cluster import survey
from fitlaws.domains.cluster.arithmetic import misfit, usable
from fitlaws.domains.cluster.read import items, read_constraints, read_counts, read_demand, read_node
from fitlaws.domains.cluster.state import normalised
from fitlaws.errors import Invalid

_PLAIN = Dialect()
_FIELDS = {
    "node": ["node"],
    "submit": ["task"],
    "finish": ["task"],
    "restart": [],
    "remove": ["node"],
    "resize": ["task", "reservation"],
}


def read_history(case: Case) -> Case:
    shape.record(case, "", ["op"], ["events"])
    reader = _Reader()
    history = {"op": "history", "events": [reader.read(*item) for item in items(case, "events", "")]}
    amounts = [item for resources in survey.Survey(history).maps for item in resources.items()]
    named = {kind for kind, amount in amounts if type(amount) is list}
    for place, kinds in reader.resized:
        if named.intersection(kinds):
            raise Invalid(place, "only discrete resources can be resized")
    for kind, amount in amounts:
        if kind in named and type(amount) is not list and amount.denominator > 1:
            raise Invalid("events", f"{kind!r} is counted in devices, so no fraction may stand for it")
    return history


class _Reader:
    def __init__(self) -> None:
        self.nodes: set[str] = set()
        self.tasks: dict[str, dict[str, Any]] = {}
        self.ended: set[str] = set()
        self.resized: list[tuple[str, list[str]]] = []

    def read(self, value: Any, place: str) -> dict[str, Any]:
        if "event" not in shape.mapping(value, place):
            raise Invalid(place, "the field 'event' is missing")
        kind = shape.one_of(value["event"], f"{place}.event", _FIELDS)
        data = shape.record(value, place, ["event", *_FIELDS[kind]])
        event: dict[str, Any] = {"event": kind}
        if kind == "node":
            event["node"] = read_node(data["node"], f"{place}.node")
            self.nodes.add(event["node"]["id"])
        elif kind == "remove":
            event["node"] = shape.text(data["node"], f"{place}.node")
            if event["node"] not in self.nodes:
                raise Invalid(f"{place}.node", f"{event['node']!r} is not in the cluster at this point")
            self.nodes.remove(event["node"])
        elif kind == "submit":
            event["task"] = self._new_task(data["task"], f"{place}.task")
        elif kind != "restart":
            event["task"] = name = shape.text(data["task"], f"{place}.task")
            if name not in self.tasks:
                raise Invalid(f"{place}.task", f"{name!r} has not been submitted at this point")
            if kind == "finish":
                self.ended.add(name)
            else:
                event["reservation"] = self._new_size(name, data["reservation"], place)
        return event

    def _new_task(self, value: Any, place: str) -> dict[str, Any]:
        data = shape.record(value, place, ["id"], ["reservation", "parts", "constraints"])
        name = shape.text(data["id"], f"{place}.id")
        if name in self.tasks:
            raise Invalid(f"{place}.id", f"{name!r} has been submitted before")
        self.tasks[name] = {"id": name, **read_demand(data, place), **read_constraints(data, place)}
        return self.tasks[name]

    def _new_size(self, name: str, value: Any, place: str) -> dict[str, Any]:
        if name in self.ended or "parts" in self.tasks[name]:
            raise Invalid(place, f"{name!r} has ended or is made of parts, so it cannot be resized")
        reservation = read_counts(value, f"{place}.reservation")
        if reservation.keys() != self.tasks[name]["reservation"].keys():
            raise Invalid(f"{place}.reservation", "must list the same kinds as the task did")
        self.resized.append((place, list(reservation)))
        return reservation


def happenings(case: Case) -> set[str]:
    """What happens in a history, beyond adding a node and submitting tasks."""
    found = set()
    nodes: dict[str, Any] = {}
    ended = set()
    for event in case["events"]:
        kind = event["event"]
        if kind == "node":
            name = event["node"]["id"]
            if name in nodes and nodes[name] is None:
                found.add("node-returns")
            elif name in nodes:
                old, new = usable(nodes[name]), usable(event["node"])
                found.add("node-update")
                found.update(["node-grows"] if misfit([normalised(new)], old, _PLAIN) else [])
                found.update(["node-shrinks"] if misfit([normalised(old)], new, _PLAIN) else [])
            nodes[name] = event["node"]
        elif kind == "remove":
            found.add("node-removal")
            nodes[event["node"]] = None
        elif kind == "finish":
            found.add("finish-twice" if event["task"] in ended else "finish")
            ended.add(event["task"])
        elif kind != "submit":
            found.add(kind)
    return found | {"several-nodes"} if len(nodes) > 1 else found


def _devices(resources: dict[str, Any]) -> int:
    return sum(len(it) for it in resources.values() if isinstance(it, list))


def outside(case: Case, dialect: Dialect) -> str | None:
    found, happened = survey.Survey(case), happenings(case)
    devices = dialect.device_kinds
    lacks = {
        "ending tasks": not dialect.finish and "finish" in happened,
        "restarts": not dialect.restart and "restart" in happened,
        "node updates": dialect.node_update == "unsupported" and "node-update" in happened,
        "node removal": dialect.node_remove == "unsupported" and "node-removal" in happened,
        "nodes that return": dialect.node_remove == "keep" and "node-returns" in happened,
        "resizing": dialect.resize == "unsupported" and "resize" in happened,
        "so many nodes": dialect.max_nodes and len({node["id"] for node in found.nodes}) > dialect.max_nodes,
        "so many devices on a node": dialect.max_devices
        and any(_devices(node["resources"]) > dialect.max_devices for node in found.nodes),
        "these kinds of device": devices
        and (
            any(
                isinstance(it, list) != (kind in devices)
                for have in found.supplies
                for kind, it in have.items()
            )
            or any(it["reservation"].keys() & set(devices) for it in found.parts if it["phase"] == "overhead")
            or any(it.denominator > 1 for kind in devices for it in found.numbers(kind))
            or any(
                it["reservation"].keys() & set(devices) for it in case["events"] if it["event"] == "resize"
            )
        ),
    }
    reason = next((f"the dialect does not allow {what}" for what, used in lacks.items() if used), None)
    return reason or survey.outside(case, dialect)
