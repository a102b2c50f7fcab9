"""Reads nodes, tasks and resources from a case. A section that is null or missing is empty."""

from __future__ import annotations

from typing import Any

from fitlaws.core import shape
from fitlaws.errors import Invalid

STATES = ("running", "starting", "pending", "finished", "failed")
PHASES = ("main", "init", "sidecar", "overhead")


def section(data: dict[str, Any], key: str) -> Any:
    return {} if data.get(key) is None else data[key]


def items(data: dict[str, Any], key: str, place: str) -> list[tuple[Any, str]]:
    """The items of a list, each with its place."""
    place = shape.inside(place, key)
    listed = [] if data.get(key) is None else shape.array(data[key], place)
    return [(item, f"{place}[{index}]") for index, item in enumerate(listed)]


def read_ids(value: Any, place: str) -> list[str]:
    ids = shape.texts(value, place)
    shape.distinct(ids, place)
    return ids


def read_resources(value: Any, place: str) -> dict[str, Any]:
    return {
        kind: (read_ids if isinstance(amount, list) else shape.number)(amount, f"{place}.{kind}")
        for kind, amount in shape.mapping(value, place).items()
    }


def read_counts(value: Any, place: str) -> dict[str, Any]:
    return {kind: shape.number(it, f"{place}.{kind}") for kind, it in shape.mapping(value, place).items()}


def read_node(value: Any, place: str) -> dict[str, Any]:
    optional = ["resources", "labels", "availability", "reserved", "max_tasks", "unhealthy"]
    data = shape.record(value, place, ["id"], optional)
    resources = read_resources(section(data, "resources"), f"{place}.resources")
    node: dict[str, Any] = {"id": shape.text(data["id"], f"{place}.id"), "resources": resources}
    if labels := shape.mapping(section(data, "labels"), f"{place}.labels"):
        node["labels"] = {key: shape.text(it, f"{place}.labels.{key}") for key, it in labels.items()}
    if data.get("availability") not in (None, "active"):
        options = ["active", "pause", "drain"]
        node["availability"] = shape.one_of(data["availability"], f"{place}.availability", options)
    for kind, share in read_counts(section(data, "reserved"), f"{place}.reserved").items():
        if isinstance(resources.get(kind, []), list) or share > resources[kind]:
            raise Invalid(f"{place}.reserved.{kind}", "must be a part of a discrete kind that the node has")
        node.setdefault("reserved", {})[kind] = share
    if data.get("max_tasks") is not None:
        node["max_tasks"] = shape.whole(data["max_tasks"], f"{place}.max_tasks", least=1)
    for kind, listed in shape.mapping(section(data, "unhealthy"), f"{place}.unhealthy").items():
        ids = read_ids(listed, f"{place}.unhealthy.{kind}")
        if ids and not (isinstance(resources.get(kind), list) and set(ids) <= set(resources[kind])):
            raise Invalid(f"{place}.unhealthy.{kind}", "must be among the node's devices")
        if ids:
            node.setdefault("unhealthy", {})[kind] = ids
    return node


def read_constraints(data: dict[str, Any], place: str) -> dict[str, Any]:
    """A task's `constraints` field, or no field if there are none."""
    constraints = []
    for item, at in items(data, "constraints", place):
        shape.record(item, at, ["label", "op", "value"])
        shape.one_of(item["op"], f"{at}.op", ["==", "!="])
        constraints.append({key: shape.text(item[key], f"{at}.{key}") for key in ("label", "op", "value")})
    return {"constraints": constraints} if constraints else {}


def read_demand(data: dict[str, Any], place: str) -> dict[str, Any]:
    """A task's `parts` field if it has parts, and otherwise its `reservation`."""
    parts = []
    for item, at in items(data, "parts", place):
        shape.record(item, at, ["phase"], ["reservation"])
        reservation = read_counts(section(item, "reservation"), f"{at}.reservation")
        parts.append(
            {"phase": shape.one_of(item["phase"], f"{at}.phase", PHASES), "reservation": reservation}
        )
    if not parts:
        return {"reservation": read_counts(section(data, "reservation"), f"{place}.reservation")}
    if data.get("reservation"):
        raise Invalid(place, "has both parts and a reservation; give one of them")
    if not any(part["phase"] == "main" for part in parts):
        raise Invalid(f"{place}.parts", "needs at least one main part")
    return {"parts": parts}
