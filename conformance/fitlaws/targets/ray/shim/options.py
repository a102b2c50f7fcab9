"""A neutral spec in Serve's syntax, and Serve's resource maps as neutral demands."""

from __future__ import annotations

from typing import Any

from .wire import Json, number

# Neutral kind: its keyword in `ray_actor_options`, and its name in a resource map.
KEYWORDS = {
    "cpu": "num_cpus",
    "gpu": "num_gpus",
    "memory": "memory",
    "object_store_memory": "object_store_memory",
}
NAMES = {"cpu": "CPU", "gpu": "GPU"}
KINDS = {name: kind for kind, name in NAMES.items()}

# The one attribute that Ray counts as a resource. All others are labels.
ACCELERATOR = "accelerator"
ACCELERATOR_PREFIX = "accelerator_type:"


def deployment_options(spec: Json) -> Json:
    """The keyword arguments of `@serve.deployment`."""
    options = dict(spec.get("options") or {})
    options["ray_actor_options"] = actor_options(spec)
    if "groups" in spec:
        groups = spec["groups"]
        options["placement_group_bundles"] = groups and [_bundle(group) for group in groups]
        selectors = [_selector(group.get("attributes") or {}) for group in groups or []]
        if any(selectors):
            options["placement_group_bundle_label_selector"] = selectors
    return options


def actor_options(spec: Json) -> Json | None:
    options: Json = {}
    if "resources" in spec and not spec["resources"]:
        options["resources"] = spec["resources"]
    for kind, amount in (spec.get("resources") or {}).items():
        if kind in KEYWORDS:
            options[KEYWORDS[kind]] = number(amount)
        else:
            options.setdefault("resources", {})[kind] = number(amount)
    attributes = spec.get("attributes") or {}
    if ACCELERATOR in attributes:
        options["accelerator_type"] = attributes[ACCELERATOR]
    if selector := _selector(attributes):
        options["label_selector"] = selector
    return options or None


def _bundle(group: Json) -> Json | None:
    resources = group.get("resources", {})
    if resources is None:
        return None
    bundle = {NAMES.get(kind, kind): number(amount) for kind, amount in resources.items()}
    if accelerator := (group.get("attributes") or {}).get(ACCELERATOR):
        bundle[ACCELERATOR_PREFIX + accelerator] = 0.001
    return bundle


def _selector(attributes: Json) -> Json:
    return {name: _expression(form) for name, form in attributes.items() if name != ACCELERATOR}


def _expression(form: Any) -> Any:
    if not isinstance(form, dict):
        return form
    if "in" in form:
        return f"in({','.join(form['in'])})"
    values = form["not_in"]
    return f"!{values[0]}" if len(values) == 1 else f"!in({','.join(values)})"


def read_expression(expression: str) -> tuple[bool, list[str]]:
    """Whether an expression that `_expression` wrote is negated, and its values."""
    body = expression.removeprefix("!")
    values = body[len("in(") : -1].split(",") if body.startswith("in(") else [body]
    return body != expression, values


def demand(resources: Json, selector: Json | None = None) -> Json:
    amounts: Json = {}
    attributes: Json = {}
    for name, amount in resources.items():
        if name.startswith(ACCELERATOR_PREFIX):
            attributes[ACCELERATOR] = name.removeprefix(ACCELERATOR_PREFIX)
        else:
            amounts[KINDS.get(name, name)] = plain(amount)
    for label, expression in (selector or {}).items():
        if expression is not None:
            negated, values = read_expression(expression)
            attributes[label] = {"not_in" if negated else "in": values}
    return {"resources": amounts, "attributes": attributes}


def offered_node(offer: Json) -> tuple[dict[str, float], dict[str, str]]:
    """The resources and labels with which a node like the offer would register."""
    resources = {NAMES.get(kind, kind): float(amount) for kind, amount in offer["resources"].items()}
    labels = dict(offer.get("attributes") or {})
    if ACCELERATOR in labels:
        resources[ACCELERATOR_PREFIX + labels.pop(ACCELERATOR)] = 1.0
    return resources, labels


def plain(value: Any) -> Any:
    """The value with its non-finite numbers spelled as on the wire."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, float) and repr(value) in ("inf", "-inf", "nan"):
        return repr(value)
    return value
