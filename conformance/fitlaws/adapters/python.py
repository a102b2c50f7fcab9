"""A Python object as an adapter: one method for each operation, taking the request's fields by name."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any, TypedDict

from msgspec.json import Decoder

from fitlaws.adapters.base import read_hello
from fitlaws.adapters.lookalikes import find_lookalikes, hint, public_methods
from fitlaws.adapters.traced import TracedAdapter
from fitlaws.adapters.watchdog import Watchdog
from fitlaws.core.codec import wire_fields
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case, as_array
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.wire import Data, plain, read_number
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


def _arguments_decoder(ops: Iterable[str]) -> Callable[[bytes], list[Data]]:
    """For an array of requests. It leaves out `op`, and gives interned keys, which calls match fastest."""
    fields = {it.name: Any for op in ops for it in wire_fields(OPERATIONS[op].case)}
    arguments = TypedDict("arguments", fields, total=False)  # type: ignore[misc]
    return Decoder(list[arguments], float_hook=read_number).decode  # type: ignore[return-value]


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
        self._decode = _arguments_decoder(self._methods)

    def ask(self, cases: Sequence[Case]) -> list[object]:
        return self.ask_encoded(cases, as_array(cases))

    def ask_encoded(self, cases: Sequence[Case], encoded: bytes) -> list[object]:
        """For a caller that has the cases as JSON already."""
        answers: list[object] = []
        copies = self._decode(encoded)[::-1]  # The system may change what it is given.

        def blame(place: str) -> AdapterError:
            message = f"the adapter gave no answer in {self._timeout:g} s; it was in {place}"
            return AdapterError(message, cases[min(len(answers), len(cases) - 1)].data)

        def work() -> None:
            call = self._traced(self._call)
            for case in cases:
                answers.append(call(case, copies.pop()))  # The next call can reuse its memory.
                watchdog.progress()

        watchdog = Watchdog(self._timeout, blame)
        with redirect_stdout(sys.stderr):
            watchdog.run(work)
        return answers

    def _call(self, case: Case, fields: Data) -> object:
        op = case.op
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
            return plain(result)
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
