"""What the engine sees of any adapter."""

from __future__ import annotations

import difflib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from attrs import define, field, frozen

from fitlaws.adapters.lines import Functions, LineListener
from fitlaws.adapters.lookalikes import find_lookalikes, hint
from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS, read_dialect
from fitlaws.core.wire import show
from fitlaws.errors import AdapterError, Invalid

_FIELDS = ("name", "operations", "version", "dialect", "cases")


@frozen
class Hello:
    name: str
    version: str | None
    dialects: dict[str, Dialect]
    """The operations that the adapter answers, each with its dialect."""
    cases: dict[str, int]
    declared: dict[str, object]
    """The dialect as the adapter gave it."""
    unknown: tuple[str, ...]
    """Operations that it offers and this release does not know: from a later one, or misspelt."""
    lookalikes: dict[str, str] = field(factory=dict)
    """For an operation that the adapter lacks, a method or an offered operation that nearly spells it."""
    laws: tuple[str, ...] = ()
    """The laws that were registered in its process, if that is a child of this one."""
    coverage: bool = False
    """Whether a program can say which lines of its system ran."""


def read_hello(data: object, methods: Iterable[str] = ()) -> Hello:
    try:
        hello = shape.mapping(data, "result")
        for key in hello.keys() - set(_FIELDS):
            # A later protocol may add fields, but a misspelt one would be ignored with all that it declares.
            for close in difflib.get_close_matches(key.lower(), _FIELDS, n=1, cutoff=0.8):
                raise Invalid("", f"unknown field {key!r}; did you mean {close!r}?")
        name = shape.text(hello.get("name"), "name")
        offered = shape.texts(hello.get("operations"), "operations")
        declared = shape.mapping(hello.get("dialect") or {}, "dialect")
        shape.record(
            declared.get("per_operation") or {}, "dialect.per_operation", (), [*OPERATIONS, *offered]
        )
        dialects = {op: read_dialect(declared, op) for op in OPERATIONS if op in offered}
        budgets = shape.mapping(hello.get("cases") or {}, "cases")
        cases = {op: shape.whole(count, f"cases.{op}", least=1) for op, count in budgets.items()}
    except Invalid as error:
        raise AdapterError(f"the adapter's hello is wrong: {error}") from None
    version = str(hello["version"]) if hello.get("version") else None
    unknown = tuple(op for op in offered if op not in OPERATIONS)
    lookalikes = find_lookalikes(dialects, [*unknown, *methods])
    if lookalikes and not dialects:
        raise AdapterError(f"{name} has none of the operations {', '.join(OPERATIONS)}{hint(lookalikes)}")
    coverage = hello.get("coverage") is True
    return Hello(name, version, dialects, cases, declared, unknown, lookalikes, coverage=coverage)


@define(eq=False)
class Ticket:
    """Requests that were submitted to an adapter, and their answers once those have been read."""

    cases: Sequence[Case]
    answers: list[object] | None = None


@define
class Typed:
    """A result that has been read already."""

    value: object


class Adapter(ABC):
    hello: Hello
    pipelined: bool = False
    """Whether asking many cases at once costs little more time than asking one."""
    costly: bool = False
    """Whether a case takes a good part of a second, and less if it is asked with others."""
    typed: bool = False
    """Whether its results are typed values already, and not plain data."""
    modules: Mapping[str, Path] = {}
    """The folder of each Go module, by which the files that it names are found."""

    @abstractmethod
    def ask(self, cases: Sequence[Case]) -> list[object]:
        """A result or a `Failure` for each case. Raises `AdapterError` if the adapter itself breaks."""

    def submit(self, cases: Sequence[Case]) -> Ticket:
        """Lets a pipelined adapter work on the cases while the caller does something else."""
        return Ticket(cases)

    def collect(self, ticket: Ticket) -> list[object]:
        """The answers, for `read_answers`. Tickets may be collected in any order."""
        return self.ask(ticket.cases)

    def measure(self, listener: LineListener) -> bool:
        """From now on, tell the listener which lines ran, if it wants that. Returns whether it can."""
        return False

    def functions(self) -> Functions:
        """Those of the system, once `measure` has succeeded."""
        return {}

    def replayable(self, case: Case, answer: object) -> Case:
        """The case with all that a later run needs to replay it."""
        return case

    def read_answers(
        self, cases: Sequence[Case], answers: list[object], dialects: Mapping[str, Dialect]
    ) -> list[object]:
        """Each result as a typed value. Raises `AdapterError` if one has the wrong shape."""
        if self.typed:
            return answers
        read: list[object] = []
        try:
            for case, it in zip(cases, answers, strict=True):
                if type(it) is Typed:
                    read.append(it.value)
                elif type(it) is case.operation.result or type(it) is Failure:
                    read.append(it)
                else:
                    read.append(case.operation.read_answer(case, it, dialects[case.op]))
        except Invalid as error:
            message = f"the adapter's answer has the wrong shape: {error}\n  | {show(it, 300)}"
            raise AdapterError(message + self.stderr_tail(), case.data) from None
        return read

    def stderr_tail(self) -> str:
        """The last of what the adapter logged, ready to append to a message."""
        return ""

    def close(self) -> None:  # noqa: B027
        """Stop whatever was started."""

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
