"""The JSON Schema of the protocol and of case files, derived from the types that fitlaws reads them into.

It gives shapes only. Rules that span fields, such as "a task is submitted before it finishes", are checked
when a case is read.
"""

from collections.abc import Mapping
from types import NoneType
from typing import Any, Literal, NotRequired, TypedDict, get_args, get_origin, get_type_hints, is_typeddict

import attrs

from fitlaws.core import codec
from fitlaws.core.dialect import CHOICES, Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import JUDGED, OPERATIONS
from fitlaws.core.wire import Data
from fitlaws_models.cluster import Positive


class Error(TypedDict):
    type: Literal["refused", "crash", "adapter"]
    message: NotRequired[str]


class Answer(TypedDict):
    id: int
    result: NotRequired[object]
    error: NotRequired[Error | None]
    coverage: NotRequired[Mapping[str, Mapping[str, Positive]]]


class Function(TypedDict):
    name: str
    lines: list[Positive]


class Greeting(TypedDict):
    name: str
    operations: list[str]
    version: NotRequired[str | None]
    dialect: NotRequired[Dialect]
    cases: NotRequired[Mapping[str, Positive]]
    coverage: NotRequired[bool]


def _ref(name: str) -> Data:
    return {"$ref": f"#/$defs/{name}"}


def _object(properties: Data, required: list[str], closed: bool) -> Data:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": not closed,
    }


class _Definitions(dict[str, Data]):
    def of(self, kind: object) -> Data:
        origin, arguments = get_origin(kind), get_args(kind)
        if kind in codec.SCHEMAS:
            return codec.SCHEMAS[kind]
        if origin is Literal:
            return {"enum": arguments}
        if origin in (list, tuple):
            return {"type": ["array", "null"], "items": self.of(arguments[0])}
        if origin in (dict, Mapping):
            return {"type": ["object", "null"], "additionalProperties": self.of(arguments[1])}
        if origin:
            return {"anyOf": [self.of(it) for it in arguments]}
        assert isinstance(kind, type), kind
        if kind in codec.TAGGED:
            key, subclasses = codec.TAGGED[kind]
            return {"oneOf": [self.define(it, {key: {"const": tag}}) for tag, it in subclasses.items()]}
        if is_typeddict(kind):
            fields = {name: self.of(it) for name, it in get_type_hints(kind).items()}
            return _object(fields, sorted(getattr(kind, "__required_keys__", ())), closed=False)
        simple: dict[object, Data] = {
            NoneType: {"type": "null"},
            Dialect: _ref("Dialect"),
            object: {},
            Any: {},
        }
        return self.define(kind, {}) if attrs.has(kind) else simple[kind]

    def define(self, kind: type, tag: Data) -> Data:
        if kind.__name__ in self:
            return _ref(kind.__name__)
        self[kind.__name__] = {}  # A burst is made of events.
        fields, required = dict(_ENVELOPE if issubclass(kind, Case) else {}) | tag, list(tag)
        for field in codec.wire_fields(kind):
            fields[field.name] = own = self.of(field.type)
            if codec.is_required(kind, field):
                required.append(field.name)
            elif get_origin(field.type) is Literal:
                fields[field.name] = {"anyOf": [own, self.of(NoneType)]}
        self[kind.__name__] = _object(fields, required, closed=kind not in codec.ANSWERS)
        return _ref(kind.__name__)


_ENVELOPE = {"id": {"type": ["integer", "null"]}, "protocol": {"const": 1}, "$schema": {"type": "string"}}


def schema() -> Data:
    """Its root is a case file. Requests, answers and each operation's result are under `$defs`."""
    known = _Definitions()
    cases = {op: known.define(it.case, {"op": {"const": op}}) for op, it in JUDGED.items()}
    known["Hello"] = _object(_ENVELOPE | {"op": {"const": "hello"}}, ["op"], closed=True)
    known["case"] = {"oneOf": list(cases.values())}
    known["Functions"] = _object(_ENVELOPE | {"op": {"const": "functions"}}, ["op"], closed=True)
    known["request"] = {"oneOf": [*(cases[op] for op in OPERATIONS), _ref("Hello"), _ref("Functions")]}
    known["result.functions"] = known.of(Mapping[str, list[Function]])
    known["answer"], known["result.hello"] = known.of(Answer), known.of(Greeting)
    for op, operation in OPERATIONS.items():
        known[f"result.{op}"] = known.of(operation.result)
    choices = {name: known.of(choice.type) for name, choice in CHOICES.items()}
    per_operation = {"type": "object", "additionalProperties": _ref("Choices")}
    known["Choices"] = _object(choices, [], closed=True)
    extras = {"per_operation": per_operation, "sources": known.of(Mapping[str, str])}
    known["Dialect"] = _object(choices | extras, [], closed=True)
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "title": "fitlaws protocol 1", **_ref("case"), "$defs": dict(known)}
