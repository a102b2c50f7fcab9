"""A Python object as an adapter: one method for each operation, taking the request's fields by name."""

from __future__ import annotations

import inspect
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import CoroutineType, FrameType, GeneratorType
from typing import Any

from fitlaws.adapters.base import Adapter, read_hello
from fitlaws.errors import AdapterError, SetupError
from fitlaws.operation import Failure
from fitlaws.operations import OPERATIONS
from fitlaws.wire import Case, decode, encode, plain


class _Hung(BaseException):
    """Not an `Exception`, so that the system under test does not catch it."""


def describe_exception(error: BaseException) -> str:
    """The exception, and the innermost place that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    where = f" (in {frames[-1].name}, {Path(frames[-1].filename).name})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


class PythonAdapter(Adapter):
    def __init__(self, system: Any, timeout: float, name: str | None = None) -> None:
        offered = getattr(system, "operations", None)
        if offered is None:
            offered = [op for op in OPERATIONS if callable(getattr(system, op, None))]
        if not offered:
            raise SetupError(f"{name or system!r} has none of the methods {', '.join(OPERATIONS)}")
        hello = {key: getattr(system, key, None) for key in ("name", "version", "dialect", "cases")}
        hello["name"] = hello["name"] or getattr(system, "__name__", type(system).__name__)
        try:
            self.hello = read_hello(plain({**hello, "operations": offered}))
        except ValueError as error:
            raise AdapterError(f"the adapter's name, dialect or operations are wrong: {error}") from None
        self._methods: dict[str, Callable[..., Any]] = {}
        for op in self.hello.dialects:
            if not callable(method := getattr(system, op, None)):
                raise SetupError(f"{self.hello.name} lists the operation {op}, but has no such method")
            self._methods[op] = method
        self._timeout = timeout
        self._calls = 0

    def ask(self, cases: Sequence[Case]) -> list[Any]:
        return self.ask_encoded(cases, encode(cases))

    def ask_encoded(self, cases: Sequence[Case], encoded: bytes) -> list[Any]:
        """For a caller that has the cases as JSON already."""
        answers: list[Any] = []
        copies = decode(encoded)  # The system may change what it is given.
        try:
            with self._watchdog(), redirect_stdout(sys.stderr):
                for case, fields in zip(cases, copies, strict=True):
                    self._calls += 1
                    answers.append(self._call(case, fields))
        except _Hung as hung:
            message = f"the adapter gave no answer in {self._timeout:g} s; it was in {hung}"
            raise AdapterError(message, cases[min(len(answers), len(cases) - 1)]) from None
        return answers

    def _call(self, case: Case, fields: Case) -> Any:
        method = self._methods[fields.pop("op")]
        try:
            result = method(**fields)
            if type(result) is bool:
                return result
            if type(result) is GeneratorType:
                result = list(result)
        except SystemExit as error:
            raise AdapterError(f"the adapter called exit({error.code!r})", case) from None
        except Exception as error:
            return _failure(error, method, case)
        if type(result) is CoroutineType:
            result.close()
            raise AdapterError(f"{case['op']} is async; wrap it in asyncio.run", case)
        try:
            return plain(result)
        except (ValueError, RecursionError) as error:
            raise AdapterError(f"the adapter's answer has the wrong shape: {error}", case) from None

    @contextmanager
    def _watchdog(self) -> Iterator[None]:
        """Interrupts a call that outlasts the timeout. Only the main thread can be interrupted."""
        if (
            threading.current_thread() is not threading.main_thread()
            or signal.getitimer(signal.ITIMER_REAL)[0]
        ):
            yield
            return
        seen, since = -1, 0.0

        def look(number: int, frame: FrameType | None) -> None:
            nonlocal seen, since
            if seen != self._calls:
                seen, since = self._calls, time.monotonic()
            elif time.monotonic() - since >= self._timeout and frame:
                raise _Hung(f"{frame.f_code.co_name}, {Path(frame.f_code.co_filename).name}:{frame.f_lineno}")

        previous = signal.signal(signal.SIGALRM, look)
        interval = min(1.0, self._timeout / 4)
        signal.setitimer(signal.ITIMER_REAL, interval, interval)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)


def _failure(error: Exception, method: Callable[..., Any], case: Case) -> Failure:
    # By name, so that a shim that cannot import fitlaws can define these classes for itself.
    names = {kind.__name__ for kind in type(error).__mro__}
    if "Refused" in names:
        return Failure("refused", str(error))
    if "AdapterError" in names:
        raise AdapterError(f"the adapter could not do its job: {error}", case)
    if isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next:
        fields = [key for key in case if key != "op"]
        try:
            inspect.signature(method).bind(**dict.fromkeys(fields))
        except (TypeError, ValueError):
            wanted = f"{case['op']}({', '.join(fields)})"
            raise AdapterError(f"the adapter's method must be {wanted}, with these names: {error}") from None
    return Failure("crash", describe_exception(error))
