"""Writes a neutral spec as a dstack run configuration, the way a user would in YAML."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

# Where each neutral kind and attribute stands under dstack's `resources`.
KINDS = {
    "cpu": ("cpu", "count"),
    "memory": ("memory", "size"),
    "disk": ("disk", "size"),
    "gpu": ("gpu", "count"),
    "gpu_memory": ("gpu", "memory"),
}
ATTRIBUTES = {"arch": ("cpu", "arch"), "vendor": ("gpu", "vendor"), "model": ("gpu", "name")}


def configuration(spec: dict[str, Any]) -> dict[str, Any]:
    """A service. Groups are written as a `replicas` list, which every supported release reads."""
    written = {"type": "service", "port": 80, **(spec.get("options") or {}), **_resources(spec)}
    groups = spec.get("groups")
    if "groups" in spec:
        written["replicas"] = groups and [
            {"count": 1, "commands": ["true"], **_resources(group)} for group in groups
        ]
    if not groups:
        written["commands"] = ["true"]
    return written


def _resources(part: dict[str, Any]) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for name, condition in (part.get("attributes") or {}).items():
        section, field = ATTRIBUTES[name]
        written.setdefault(section, {})[field] = condition["in"] if isinstance(condition, dict) else condition
    for kind, need in (part.get("resources") or {}).items():
        section, field = KINDS[kind]
        written.setdefault(section, {})[field] = _need(need)
    for section, fields in written.items():
        written[section] = _shorthand(section, fields)
    if written:
        return {"resources": written}
    return {"resources": part["resources"]} if "resources" in part else {}


def _shorthand(section: str, fields: dict[str, Any]) -> Any:
    """`gpu: 2` and `gpu: null` for a lone count or size. `memory` has no other form."""
    if section == "memory":
        return fields["size"]
    _, main = KINDS[section]
    if list(fields) == [main] and (fields[main] is None or isinstance(fields[main], int)):
        return fields[main]
    return fields


def _need(need: Any) -> Any:
    if isinstance(need, dict):
        return {bound: _need(amount) for bound, amount in need.items()}
    if isinstance(need, Fraction) or need in ("inf", "-inf", "nan"):
        return float(need)
    return need
