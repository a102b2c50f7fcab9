"""The reference as an adapter, with or without faults."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeVar, cast

from fitlaws.adapters.base import Adapter, Hello, read_hello
from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Failure
from fitlaws.core.wire import Case, plain
from fitlaws.domains.quantities.reference import QUANTITY_CHOICES, answer_quantity
from fitlaws.domains.specs.reference import SPEC_CHOICES, SpecSystem, answer_match, answer_spec, system_for
from fitlaws.errors import Refused
from fitlaws.shimkit.runner import describe_exception
from fitlaws_models import Allocator, Constraint, Enforcer, Node, Part, Task, TermError, TermParser
from fitlaws_models.quantities import QuantityReader

Rules = TypeVar("Rules")

_OWN_CHOICE = "the reference has every optional feature"
_CHOICES: dict[str, Any] = {
    "fractions": 3,
    "labels": True,
    "availability": ["pause", "drain"],
    "states": ["pending", "starting", "failed"],
    "parts": ["main", "init", "sidecar", "overhead"],
    "reserved": True,
    "max_tasks": True,
    "health": True,
    "node_update": "evict",
    "requeue": True,
    "resize": "checked",
    "quantity": QUANTITY_CHOICES,
    "spec": SPEC_CHOICES,
}


@cache
def _compose(base: type, changes: tuple[type, ...]) -> type:
    own = [change for change in changes if any(parent in base.__mro__ for parent in change.__mro__[1:-1])]
    return type(base.__name__, (*own, base), {}) if own else base


def _node(data: dict[str, Any]) -> Node:
    return Node(**data)


def _task(data: dict[str, Any]) -> Task:
    if "constraints" in data:
        data = {**data, "constraints": tuple(Constraint(**it) for it in data["constraints"])}
    if "parts" in data:
        data = {**data, "parts": tuple(Part(**it) for it in data["parts"])}
    return Task(**data)


class Reference:
    """The reference behind the interface of any Python adapter.

    Each of `changes` is a subclass of a class in `fitlaws_models` that overrides some of its rules.
    """

    name = "reference"
    dialect: dict[str, Any] = {**_CHOICES, "sources": dict.fromkeys(_CHOICES, _OWN_CHOICE)}  # noqa: RUF012
    operations = (
        "has_resource",
        "enforce",
        "parse_resources",
        "history",
        "quantity",
        "spec",
        "match",
    )

    def __init__(self, *changes: type, playing: Mapping[str, Dialect] | None = None) -> None:
        """Specs are written in a system's own kinds, so to play another it needs that one's dialects."""
        self._changes = changes
        self._playing = playing or {}
        self._enforcer = self._rules(Enforcer)()

    def _rules(self, base: type[Rules]) -> type[Rules]:
        """A class of the models, with those changes that belong to it."""
        return cast("type[Rules]", _compose(cast("type", base), self._changes))

    def has_resource(self, want: dict[str, Any], available: dict[str, Any]) -> bool:
        return self._enforcer.has_resource(want, available)

    def enforce(self, node: dict[str, Any], tasks: list[dict[str, Any]]) -> list[str]:
        return self._enforcer.enforce(_node(node), [_task(task) for task in tasks])

    def parse_resources(self, terms: list[str]) -> dict[str, Any]:
        try:
            return dict(self._rules(TermParser)().parse_resources(terms))
        except TermError as error:
            raise Refused(": ".join(map(str, error.args))) from None

    def history(self, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        allocator = self._rules(Allocator)()
        return [play(allocator, event) for event in events]

    def quantity(self, texts: list[str], places: int = 0) -> dict[str, Any]:
        return answer_quantity(self._rules(QuantityReader), texts, places)

    def spec(self, steps: list[str], spec: Any = None, stored: str | None = None) -> list[dict[str, Any]]:
        return answer_spec(self._spec_system("spec"), steps, spec, stored)

    def match(self, specs: list[dict[str, Any]], offer: dict[str, Any]) -> dict[str, bool]:
        return answer_match(self._spec_system("match"), specs, offer)

    def _spec_system(self, op: str) -> SpecSystem:
        return system_for(_compose(SpecSystem, self._changes), self._playing.get(op))


def play(allocator: Allocator, event: dict[str, Any]) -> dict[str, Any]:
    """Tell an allocator of one event, and observe it."""
    match event["event"]:
        case "node":
            allocator.set_node(_node(event["node"]))
        case "remove":
            allocator.remove_node(event["node"])
        case "submit":
            allocator.submit(_task(event["task"]))
        case "finish":
            allocator.finish(event["task"])
        case "resize":
            allocator.resize(event["task"], event["reservation"])
        case "restart":
            allocator.restart()
    allocator.schedule()
    tasks = allocator.tasks.values()
    return {
        "running": {
            it.id: {"node": it.node, "assignment": it.assignment} for it in tasks if it.state == "running"
        },
        "pending": [task.id for task in tasks if task.state == "pending"],
    }


@cache
def _hello(name: str) -> Hello:
    return read_hello(plain({"name": name, "operations": Reference.operations, "dialect": Reference.dialect}))


class ReferenceAdapter(Adapter):
    """Our own code needs neither copies of its input nor a watchdog."""

    def __init__(
        self, *changes: type, name: str = "reference", playing: Mapping[str, Dialect] | None = None
    ) -> None:
        self.hello = _hello(name)
        self._reference = Reference(*changes, playing=playing)

    def ask(self, cases: Sequence[Case]) -> list[Any]:
        return [self.answer(case) for case in cases]

    def answer(self, case: Case) -> Any:
        fields = dict(case)
        try:
            return getattr(self._reference, fields.pop("op"))(**fields)
        except Refused as error:
            return Failure("refused", str(error))
        except Exception as error:
            return Failure("crash", describe_exception(error))
