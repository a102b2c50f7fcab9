"""What an adapter declares where systems differ on purpose. docs/dialects.md explains each choice."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from attrs import field, fields, frozen

from fitlaws import shape
from fitlaws.errors import Invalid
from fitlaws.wire import Number

Reader = Callable[[Any, str], Any]


def _choice(default: Any, read: Reader) -> Any:
    return field(default=default, metadata={"read": read})


def _one_of(*options: str) -> Any:
    return _choice(options[0], lambda value, place: shape.one_of(value, place, options))


def _some_of(*options: str) -> Any:
    def read(value: Any, place: str) -> tuple[str, ...]:
        return tuple(shape.one_of(item, place, options) for item in shape.array(value, place))

    return _choice((), read)


def _positive(value: Any, place: str) -> int:
    return shape.whole(value, place, least=1)


def _texts(value: Any, place: str) -> tuple[str, ...]:
    return tuple(shape.texts(value, place))


def _absent(value: Any, place: str) -> Number | str:
    return shape.one_of(value, place, ["unlimited"]) if isinstance(value, str) else shape.number(value, place)


@frozen(eq=False)
class Dialect:
    """The choices in force for one operation."""

    max_amount: int = _choice(2**63 - 1, _positive)
    fractions: int = _choice(0, shape.whole)
    named: bool = _choice(True, shape.flag)
    absent: Number | str = _choice(0, _absent)
    zero_request: str = _one_of("fits", "listed", "unsupported")

    labels: bool = _choice(False, shape.flag)
    label_case: str = _one_of("exact", "ignored")
    label_keys: tuple[str, ...] = _choice((), _texts)
    availability: tuple[str, ...] = _some_of("pause", "drain")
    states: tuple[str, ...] = _some_of("pending", "starting", "failed")
    parts: tuple[str, ...] = _some_of("main", "init", "sidecar", "overhead")
    reserved: bool = _choice(False, shape.flag)
    max_tasks: bool = _choice(False, shape.flag)
    health: bool = _choice(False, shape.flag)

    max_nodes: int | None = _choice(None, _positive)
    device_kinds: tuple[str, ...] = _choice((), _texts)
    assignments: bool = _choice(True, shape.flag)
    finish: bool = _choice(True, shape.flag)
    restart: bool = _choice(True, shape.flag)
    node_update: str = _one_of("either", "evict", "keep", "unsupported")
    node_remove: str = _one_of("evict", "keep", "unsupported")
    resize: str = _one_of("unsupported", "checked", "forced")
    queue: str = _one_of("any", "fifo", "blocking", "none")
    binding: str = _one_of("late", "early")

    # Sections that belong to one family of operations, which checks them in its `check_dialect`.
    spec: Mapping[str, Any] = field(factory=dict, metadata={"read": shape.mapping})
    quantity: Mapping[str, Any] = field(factory=dict, metadata={"read": shape.mapping})


_READERS: dict[str, Reader] = {choice.name: choice.metadata["read"] for choice in fields(Dialect)}


def read_dialect(declared: Mapping[str, Any] | None, operation: str) -> Dialect:
    """The dialect that a declaration gives to one operation."""
    general = shape.record(dict(declared or {}), "dialect", optional=[*_READERS, "per_operation", "sources"])
    for choice, source in shape.mapping(general.pop("sources", None) or {}, "dialect.sources").items():
        shape.text(source, f"dialect.sources.{choice}")
    overrides = shape.mapping(general.pop("per_operation", None) or {}, "dialect.per_operation")
    place = f"dialect.per_operation.{operation}"
    own = shape.record(overrides.get(operation) or {}, place, optional=_READERS)
    dialect = Dialect(**_read(general, "dialect") | _read(own, place))
    if dialect.fractions > 18:
        raise Invalid("dialect.fractions", "at most 18 decimal places are supported")
    if dialect.parts and "main" not in dialect.parts:
        raise Invalid("dialect.parts", 'must include "main"')
    if operation == "history" and not dialect.assignments and (dialect.named or dialect.resize == "checked"):
        raise Invalid("dialect.assignments", "named resources and checked resizing need assignments")
    return dialect


def _read(choices: Mapping[str, Any], place: str) -> dict[str, Any]:
    return {
        key: _READERS[key](value, f"{place}.{key}") for key, value in choices.items() if value is not None
    }
