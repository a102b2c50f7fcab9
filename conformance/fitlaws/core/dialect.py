"""What an adapter declares where systems differ on purpose. docs/dialects.md explains each choice."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from attrs import Factory, field, fields, frozen

from fitlaws.core import shape
from fitlaws.core.wire import Number
from fitlaws.errors import Invalid

Reader = Callable[[Any, str], Any]


def _choice(default: Any, read: Reader, **schema: Any) -> Any:
    return field(default=default, metadata={"read": read, "schema": schema})


def _flag(default: bool) -> Any:
    return _choice(default, shape.flag, type="boolean")


def _whole(default: int | None, least: int) -> Any:
    return _choice(
        default, lambda value, place: shape.whole(value, place, least), type="integer", minimum=least
    )


def _names() -> Any:
    return _choice((), _texts, type="array", items={"type": "string"})


def _section() -> Any:
    return _choice(Factory(dict), shape.mapping, type="object")


def _one_of(*options: str) -> Any:
    return _choice(options[0], lambda value, place: shape.one_of(value, place, options), enum=options)


def _some_of(*options: str) -> Any:
    def read(value: Any, place: str) -> tuple[str, ...]:
        return tuple(shape.one_of(item, place, options) for item in shape.array(value, place))

    return _choice((), read, type="array", items={"enum": options})


def _texts(value: Any, place: str) -> tuple[str, ...]:
    return tuple(shape.texts(value, place))


def _absent(value: Any, place: str) -> Number | str:
    return shape.one_of(value, place, ["unlimited"]) if isinstance(value, str) else shape.number(value, place)


@frozen(eq=False)
class Dialect:
    """The choices in force for one operation."""

    max_amount: int = _whole(2**63 - 1, least=1)
    fractions: int = _whole(0, least=0)
    named: bool = _flag(True)
    absent: Number | str = _choice(  # noqa: RUF009 - it makes an attrs field
        0, _absent, anyOf=[{"type": "number", "minimum": 0}, {"const": "unlimited"}]
    )
    zero_request: str = _one_of("fits", "listed", "unsupported")

    labels: bool = _flag(False)
    label_case: str = _one_of("exact", "ignored")
    label_keys: tuple[str, ...] = _names()
    availability: tuple[str, ...] = _some_of("pause", "drain")
    states: tuple[str, ...] = _some_of("pending", "starting", "failed")
    parts: tuple[str, ...] = _some_of("main", "init", "sidecar", "overhead")
    reserved: bool = _flag(False)
    max_tasks: bool = _flag(False)
    health: bool = _flag(False)

    max_nodes: int | None = _whole(None, least=1)
    max_devices: int | None = _whole(None, least=1)
    device_kinds: tuple[str, ...] = _names()
    assignments: bool = _flag(True)
    finish: bool = _flag(True)
    restart: bool = _flag(True)
    node_update: str = _one_of("either", "evict", "keep", "unsupported")
    requeue: bool = _flag(False)
    node_remove: str = _one_of("evict", "keep", "unsupported")
    resize: str = _one_of("unsupported", "checked", "forced")
    queue: str = _one_of("any", "fifo", "blocking", "none")
    binding: str = _one_of("late", "early")

    # Sections that belong to one family of operations, which checks them in its `check_dialect`.
    spec: Mapping[str, Any] = _section()
    quantity: Mapping[str, Any] = _section()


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
