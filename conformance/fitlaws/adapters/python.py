"""A Python object as an adapter: one method for each operation, taking the request's fields by name."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout

from fitlaws.adapters.base import Ticket, Typed, read_hello
from fitlaws.adapters.lookalikes import find_lookalikes, hint, public_methods
from fitlaws.adapters.traced import TracedAdapter
from fitlaws.adapters.watchdog import Watchdog
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.wire import plain
from fitlaws.errors import AdapterError, Interruption, SetupError
from fitlaws.shimkit.runner import FACTORY, check_arguments, complete, describe_exception, method_for, text_of

TIMEOUT = 20.0
_HELLO = ("name", "version", "dialect", "cases", "operations")


def is_control(error: BaseException) -> bool:
    """Whether it is the user, fitlaws or a running pytest that raised this, to stop the adapter."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_control, error.exceptions))
    from_pytest = any(kind.__name__ == "OutcomeException" for kind in type(error).__mro__)
    return isinstance(error, (KeyboardInterrupt, Interruption)) or (
        from_pytest and "PYTEST_CURRENT_TEST" in os.environ
    )


class PythonAdapter(TracedAdapter):
    def __init__(self, system: object, timeout: float, name: str | None = None) -> None:
        try:
            hello = {key: getattr(system, key, None) for key in _HELLO}
        except Exception as error:  # From a property.
            raise SetupError(f"cannot load {name or system!r}: {describe_exception(error)}") from None
        offered = hello["operations"]
        if offered is None:
            offered = [op for op in OPERATIONS if method_for(system, op)]
        methods = public_methods(system)
        if not offered:
            guess = hint(find_lookalikes((), methods))
            wanted = ", ".join([*OPERATIONS, FACTORY])
            raise SetupError(f"{name or system!r} has none of the methods {wanted}{guess}")
        hello["name"] = hello["name"] or getattr(system, "__name__", type(system).__name__)
        try:
            self.hello = read_hello(plain({**hello, "operations": offered}), methods)
        except ValueError as error:
            raise AdapterError(f"the adapter's name, dialect or operations are wrong: {error}") from None
        self._methods: dict[str, Callable[..., object]] = {}
        for op in self.hello.dialects:
            if not (method := method_for(system, op)):
                guess = hint(find_lookalikes(OPERATIONS.keys() - {op}, methods))
                raise SetupError(f"{self.hello.name} lists the operation {op}, but has no such method{guess}")
            self._methods[op] = method
        self._timeout, self._system = timeout, system

    def ask(self, cases: Sequence[Case]) -> list[object]:
        return self._answers(cases, read=False)

    def collect(self, ticket: Ticket) -> list[object]:
        return self._answers(ticket.cases, read=True)

    def _answers(self, cases: Sequence[Case], read: bool) -> list[object]:
        """With `read`, the usual results come back `Typed`, which saves copying them as plain data."""
        answers: list[object] = []

        def blame(place: str) -> AdapterError:
            message = f"the adapter gave no answer in {self._timeout:g} s; it was in {place}"
            return AdapterError(message, cases[min(len(answers), len(cases) - 1)].data)

        def work() -> None:
            call = self._traced(self._call)
            for case in cases:
                answers.append(call(case, read))
                watchdog.progress()

        watchdog = Watchdog(self._timeout, blame)
        with redirect_stdout(sys.stderr):
            watchdog.run(work)
        return answers

    def _call(self, case: Case, read: bool) -> object:
        op, fields = case.op, case.arguments()
        try:
            try:  # As `invoke` does, but a call less, which shows on the quickest systems.
                result = self._methods[op](**fields)
            except TypeError as error:
                check_arguments(error, self._methods[op], op, fields)
                raise
            if type(result) is bool:
                return result
            if type(result) is not list and isinstance(result := complete(result), Iterator):
                result = list(result)
        except SystemExit as error:  # As when a program adapter exits.
            raise AdapterError(f"the adapter called exit({error.code!r})", case.data) from None
        except BaseException as error:
            if is_control(error):
                raise
            return _failure(error, case)
        try:
            reader = case.operation.read_usual if read else None
            answer = reader and reader(case, result, self.hello.dialects[op])
            return plain(result) if answer is None else Typed(answer)
        except Exception as error:
            raise AdapterError(
                f"the adapter's answer has the wrong shape: {text_of(error)}", case.data
            ) from None


def _failure(error: BaseException, case: Case) -> Failure:
    # By name, so that a shim that cannot import fitlaws can define these classes for itself.
    names = {kind.__name__ for kind in type(error).__mro__}
    if "Refused" in names:
        return Failure("refused", text_of(error))
    if "AdapterError" in names:
        raise AdapterError(f"the adapter could not do its job: {text_of(error)}", case.data)
    return Failure("crash", describe_exception(error))
