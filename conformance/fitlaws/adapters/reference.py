"""The reference as an adapter, with or without faults."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import SimpleNamespace

from fitlaws.adapters.base import Hello, read_hello
from fitlaws.adapters.traced import TracedAdapter
from fitlaws.core import codec
from fitlaws.core.dialect import CHOICES, Dialect
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.wire import Data, plain
from fitlaws.errors import Refused
from fitlaws.shimkit.runner import describe_exception


def _declared() -> Data:
    assert OPERATIONS  # Loading them registers the choices.
    choices = {name: it.reference for name, it in CHOICES.items() if it.reference is not None}
    return choices | {"sources": dict.fromkeys(choices, "the reference has every optional feature")}


def _answering(op: str, changes: tuple[type, ...], playing: Dialect | None) -> Callable[[Case], object]:
    reference = OPERATIONS[op].reference
    assert reference
    return reference(changes, playing)


def _packages(changes: tuple[type, ...]) -> list[str]:
    """For coverage. A change that was made in a script or a test has no module to find."""
    homes = (sys.modules.get(it.__module__) for it in changes)
    return ["fitlaws_models", *(it.__spec__.name for it in homes if it and it.__spec__)]


class Reference:
    """The reference behind the interface of any Python adapter, with a method for each operation.

    Each of `changes` is a subclass of a class in `fitlaws_models` that overrides some of its rules.
    """

    name = "reference"
    dialect = _declared()
    operations = tuple(OPERATIONS)

    def __init__(self, *changes: type) -> None:
        self._answers = {op: _answering(op, changes, None) for op in OPERATIONS}
        self.packages = _packages(changes)

    def _answer(self, op: str, **fields: object) -> object:
        return codec.write(self._answers[op](codec.read(fields, OPERATIONS[op].case)))


def _method(op: str) -> Callable[..., object]:
    names = [
        it.name for it in sorted(codec.wire_fields(OPERATIONS[op].case), key=lambda it: it.default is None)
    ]
    return lambda self, *values, **fields: self._answer(
        op, **dict(zip(names, values, strict=False)), **fields
    )


for _op in OPERATIONS:
    setattr(Reference, _op, _method(_op))


@cache
def _hello(name: str) -> Hello:
    return read_hello(plain({"name": name, "operations": list(OPERATIONS), "dialect": _declared()}))


class ReferenceAdapter(TracedAdapter):
    """Our own code needs no watchdog, and takes and gives typed values. It can play another's dialects."""

    typed = True

    def __init__(
        self, *changes: type, name: str = "reference", playing: Mapping[str, Dialect] | None = None
    ) -> None:
        self.hello = _hello(name)
        self._system = SimpleNamespace(packages=_packages(changes))
        self._answering = cache(lambda op: _answering(op, changes, (playing or {}).get(op)))

    def ask(self, cases: Sequence[Case]) -> list[object]:
        return list(map(self._traced(self.answer), cases))

    def answer(self, case: Case) -> object:
        try:
            return self._answering(case.op)(case)
        except Refused as error:
            return Failure("refused", str(error))
        except Exception as error:
            return Failure("crash", describe_exception(error))
