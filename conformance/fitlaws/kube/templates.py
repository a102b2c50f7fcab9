"""How a scheduler spells a gang or a queue: a manifest with placeholders, and what its pods gain."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from attrs import frozen

from fitlaws.core import shape
from fitlaws.core.wire import Data, show
from fitlaws.errors import Invalid

GROUP_FIELDS = ("group", "min", "queue", "priority", "priority_class")
QUEUE_FIELDS = ("queue", "parent", "guarantee", "limit")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@frozen
class Template:
    manifest: Data
    pod: Data
    every_task: bool
    """Whether a task that is in no gang gets a group too."""
    root: str | None
    """The parent of the queues at the top."""
    default: str | None
    """The queue of a task in a history without quotas."""


def read_template(value: object, place: str, fields: Collection[str]) -> Template | None:
    if value is None:
        return None
    data = shape.record(
        value, place, ["manifest"], ["pod", *(["every_task"] if "min" in fields else ["root", "default"])]
    )
    manifest = shape.mapping(data["manifest"], f"{place}.manifest")
    for key in ("apiVersion", "kind"):
        shape.text(manifest.get(key), f"{place}.manifest.{key}")
    pod = shape.mapping(data.get("pod", {}), f"{place}.pod")
    for key, part, known in (("manifest", manifest, fields), ("pod", pod, {*fields} & {*GROUP_FIELDS})):
        for name in set(_PLACEHOLDER.findall(show(part))) - set(known):
            raise Invalid(f"{place}.{key}", f"has no placeholder {{{name}}}; {shape.suggestion(name, known)}")
    root, default = (
        shape.text(data[it], f"{place}.{it}") if it in data else None for it in ("root", "default")
    )
    return Template(
        manifest, pod, shape.flag(data.get("every_task", False), f"{place}.every_task"), root, default
    )


def filled(template: Any, values: Mapping[str, object]) -> Any:
    """Text that is one placeholder becomes its value, of whatever type. A field whose value is None goes."""
    if isinstance(template, dict):
        fields = {key: filled(item, values) for key, item in template.items()}
        return {key: item for key, item in fields.items() if item is not None}
    if isinstance(template, list):
        return [filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return _PLACEHOLDER.sub(lambda it: "" if values[it[1]] is None else str(values[it[1]]), template)


def merged(base: Data, over: Data) -> Data:
    """Tables are joined, and any other value replaces."""
    both = (key for key in over if isinstance(base.get(key), dict) and isinstance(over[key], dict))
    return base | over | {key: merged(base[key], over[key]) for key in both}


def changes(old: Data, new: Data) -> Data:
    """The JSON merge patch from one to the other."""
    patch: Data = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if value != old.get(key):
            both = isinstance(value, dict) and isinstance(old.get(key), dict)
            patch[key] = changes(old[key], value) if both else value
    return patch
