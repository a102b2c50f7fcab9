"""The JSON Schema of the protocol and of case files, generated from the types below and from `Dialect`.

It gives shapes only. Rules that span fields, such as "a task is submitted before it finishes", are checked
when a case is read.
"""

from typing import Annotated, Any, Literal

import msgspec
from attrs import fields
from msgspec import Meta, Struct

from fitlaws.core import dialect
from fitlaws_models.cluster import Availability, Phase, State

Count = Annotated[float, Meta(ge=0)]
Ids = Annotated[list[str], Meta(extra_json_schema={"uniqueItems": True})]
Resources = dict[str, Count | Ids]
Reservation = dict[str, Count]
Spec = Annotated[dict[str, Any], Meta(description="A neutral spec: see docs/specs.md.")]


class Closed(Struct, forbid_unknown_fields=True):
    pass


class Node(Closed):
    id: str
    resources: Resources | None = None
    labels: dict[str, str] | None = None
    availability: Availability | None = None
    reserved: Reservation | None = None
    max_tasks: Annotated[int, Meta(ge=1)] | None = None
    unhealthy: dict[str, Ids] | None = None


class Constraint(Closed):
    label: str
    op: Literal["==", "!="]
    value: str


class Part(Closed):
    phase: Phase
    reservation: Reservation | None = None


class _Task(Closed):
    id: str
    reservation: Reservation | None = None
    constraints: list[Constraint] | None = None


class AssignedTask(_Task):
    state: State | None = None
    assignment: Resources | None = None


class SubmittedTask(_Task):
    parts: list[Part] | None = None


class NodeEvent(Closed, tag_field="event", tag="node"):
    node: Node


class SubmitEvent(Closed, tag_field="event", tag="submit"):
    task: SubmittedTask


class FinishEvent(Closed, tag_field="event", tag="finish"):
    task: str


class RestartEvent(Closed, tag_field="event", tag="restart"):
    pass


class RemoveEvent(Closed, tag_field="event", tag="remove"):
    node: str


class ResizeEvent(Closed, tag_field="event", tag="resize"):
    task: str
    reservation: Reservation


class _Request(Closed, tag_field="op", kw_only=True):
    id: int | None = None
    protocol: Literal[1] = 1
    schema: str | None = msgspec.field(default=None, name="$schema")


class Hello(_Request, tag="hello"):
    pass


class HasResource(_Request, tag="has_resource"):
    want: Resources | None = None
    available: Resources | None = None


class Enforce(_Request, tag="enforce"):
    node: Node
    tasks: list[AssignedTask] | None = None


class ParseResources(_Request, tag="parse_resources"):
    terms: list[str] | None = None


class History(_Request, tag="history"):
    events: list[NodeEvent | SubmitEvent | FinishEvent | RestartEvent | RemoveEvent | ResizeEvent] | None = (
        None
    )


class Quantity(_Request, tag="quantity"):
    texts: list[str]
    places: Annotated[int, Meta(ge=0)] = 0


class SpecSteps(_Request, tag="spec"):
    steps: list[Literal["parse", "normalise", "validate", "dump", "load", "demand", "explain"]]
    spec: Spec | None = None
    stored: str | None = None


class Match(_Request, tag="match"):
    specs: list[Spec]
    offer: dict[str, Any]


class Upgrade(Struct, tag_field="op", tag="upgrade"):
    """A case that two versions answer between them: see docs/upgrades.md."""


class Error(Struct):
    type: Literal["refused", "crash", "adapter"]
    message: str = ""


class Answer(Struct):
    """One line from the adapter. `result` has the shape of `result.OP` for the request's operation."""

    id: int
    result: Any = None
    error: Error | None = None


class Placement(Struct):
    node: str
    assignment: Resources | None = None


class Observation(Struct):
    running: dict[str, Placement] | None
    pending: list[str] | None


class Counts(Struct):
    counts: list[int | None]
    printed: list[str | None] | None = None
    sum: int | None = None


class Greeting(Struct):
    name: str
    operations: list[str]
    version: str | None = None
    dialect: Annotated[Any, Meta(extra_json_schema={"$ref": "#/$defs/Dialect"})] = {}
    cases: dict[str, Annotated[int, Meta(ge=1)]] | None = None


_CASE = HasResource | Enforce | ParseResources | History | Quantity | SpecSteps | Match
_TYPES = {
    "case": _CASE | Upgrade,
    "request": _CASE | Hello,
    "answer": Answer,
    "result.hello": Greeting,
    "result.has_resource": bool,
    "result.enforce": list[str],
    "result.parse_resources": dict[str, int | list[str]],
    "result.history": list[Observation],
    "result.quantity": Counts,
    "result.spec": list[dict[Literal["result", "error"], Any]],
    "result.match": dict[str, bool],
}


def _dialect() -> dict[str, Any]:
    choices = {choice.name: choice.metadata["schema"] for choice in fields(dialect.Dialect)}
    closed = {"type": "object", "additionalProperties": False}
    extras = {
        "per_operation": {"type": "object", "additionalProperties": {"$ref": "#/$defs/Choices"}},
        "sources": {"type": "object", "additionalProperties": {"type": "string"}},
    }
    return {"Choices": closed | {"properties": choices}, "Dialect": closed | {"properties": choices | extras}}


def schema() -> dict[str, Any]:
    """Its root is a case file. Requests, answers and each operation's result are under `$defs`."""
    named, components = msgspec.json.schema_components(_TYPES.values())
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "fitlaws protocol 1",
        "$ref": "#/$defs/case",
        "$defs": dict(zip(_TYPES, named, strict=True)) | components | _dialect(),
    }
