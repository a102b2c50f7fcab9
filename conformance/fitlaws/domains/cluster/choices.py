"""The dialect choices that belong to no one feature."""

from collections.abc import Mapping
from typing import Final, Literal

from fitlaws.core import codec, shape
from fitlaws.core.dialect import Choice
from fitlaws.core.wire import Number
from fitlaws.domains.cluster.declared_kind import DeclaredKind
from fitlaws_models.cluster import Positive

_Absent = Number | Literal["unlimited"]
codec.add_type(
    _Absent,
    lambda it, place: shape.one_of(it, place, ["unlimited"]) if type(it) is str else shape.number(it, place),
    anyOf=[{"type": "number", "minimum": 0}, {"const": "unlimited"}],
)

KINDS: Final = Choice[Mapping[str, DeclaredKind]]("kinds", Mapping[str, DeclaredKind], {})
FRACTIONS: Final = Choice(
    "fractions", int, 0, 3, lambda places: "at most 18 decimal places are supported" if places > 18 else None
)
NAMED: Final = Choice("named", bool, True)
ABSENT: Final = Choice[Number | str]("absent", _Absent, 0)
ZERO_REQUEST: Final = Choice("zero_request", Literal["fits", "listed", "unsupported"], "fits")
STATES: Final = Choice[tuple[str, ...]](
    "states", tuple[Literal["pending", "starting", "failed"], ...], (), ["pending", "starting", "failed"]
)
MAX_NODES: Final = Choice[int | None]("max_nodes", Positive, None)
MAX_DEVICES: Final = Choice[int | None]("max_devices", Positive, None)
DEVICE_KINDS: Final = Choice[tuple[str, ...]]("device_kinds", tuple[str, ...], ())
ASSIGNMENTS: Final = Choice("assignments", bool, True)
REQUEUE: Final = Choice("requeue", bool, False, reference=True)
QUEUE: Final = Choice("queue", Literal["any", "per-kind", "fifo", "blocking", "none"], "any")
BINDING: Final = Choice("binding", Literal["late", "early"], "late")
NODE_UPDATE: Final = Choice(
    "node_update", Literal["either", "evict", "keep", "unsupported"], "either", "evict"
)
NODE_REMOVE: Final = Choice("node_remove", Literal["evict", "keep", "unsupported"], "evict")
NODES: Final = Choice("nodes", bool, True)
PREEMPTION: Final = Choice[tuple[str, ...]](
    "preemption", tuple[Literal["priority", "reclaim"], ...], (), ["priority", "reclaim"]
)
