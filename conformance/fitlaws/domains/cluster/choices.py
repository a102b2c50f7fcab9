"""The dialect choices that belong to no one feature."""

from collections.abc import Mapping
from typing import Literal

from attrs import frozen

from fitlaws.core import codec, shape
from fitlaws.core.dialect import Choice
from fitlaws.core.wire import Number
from fitlaws_models.cluster import Positive

_Absent = Number | Literal["unlimited"]
codec.add_type(
    _Absent,
    lambda it, place: shape.one_of(it, place, ["unlimited"]) if type(it) is str else shape.number(it, place),
    anyOf=[{"type": "number", "minimum": 0}, {"const": "unlimited"}],
)


@frozen
class DeclaredKind:
    """One kind that a system has. A choice that is left out is the dialect's."""

    named: bool = False
    required: bool = False
    fractions: int | None = None
    min: Number = 0
    max: Number | None = None


KINDS = Choice[Mapping[str, DeclaredKind]]("kinds", Mapping[str, DeclaredKind], {})
FRACTIONS = Choice(
    "fractions", int, 0, 3, lambda places: "at most 18 decimal places are supported" if places > 18 else None
)
NAMED = Choice("named", bool, True)
ABSENT = Choice[Number | str]("absent", _Absent, 0)
ZERO_REQUEST = Choice("zero_request", Literal["fits", "listed", "unsupported"], "fits")
STATES = Choice[tuple[str, ...]](
    "states", tuple[Literal["pending", "starting", "failed"], ...], (), ["pending", "starting", "failed"]
)
MAX_NODES = Choice[int | None]("max_nodes", Positive, None)
MAX_DEVICES = Choice[int | None]("max_devices", Positive, None)
DEVICE_KINDS = Choice[tuple[str, ...]]("device_kinds", tuple[str, ...], ())
ASSIGNMENTS = Choice("assignments", bool, True)
REQUEUE = Choice("requeue", bool, False, reference=True)
QUEUE = Choice("queue", Literal["any", "per-kind", "fifo", "blocking", "none"], "any")
BINDING = Choice("binding", Literal["late", "early"], "late")
NODE_UPDATE = Choice("node_update", Literal["either", "evict", "keep", "unsupported"], "either", "evict")
NODE_REMOVE = Choice("node_remove", Literal["evict", "keep", "unsupported"], "evict")
NODES = Choice("nodes", bool, True)
PREEMPTION = Choice[tuple[str, ...]](
    "preemption", tuple[Literal["priority", "reclaim"], ...], (), ["priority", "reclaim"]
)
