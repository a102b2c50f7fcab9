"""A Python object as an adapter in a child process, where it shares no module with another target."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from attrs import asdict, evolve

from fitlaws._law import DEFINED
from fitlaws.adapters.base import Hello, read_hello
from fitlaws.adapters.lines import LineListener
from fitlaws.adapters.loading import LOAD_TIMEOUT, load_object
from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.python import TIMEOUT, PythonAdapter
from fitlaws.adapters.recipe import Recipe
from fitlaws.adapters.reply import GaveUp
from fitlaws.core.law import Failure
from fitlaws.core.registry import OPERATIONS, trusted_case
from fitlaws.core.wire import Data, decode, encode, plain
from fitlaws.errors import AdapterError, FitlawsError, Invalid, SetupError
from fitlaws.shimkit.runner import take_standard_streams

_BOOT = "import sys; sys.path[:] = sys.argv[3:]; from fitlaws.adapters.apart import serve; serve()"
_SLACK = 10.0
"""Seconds. The child's own watchdog comes first, as it can tell where the adapter hung."""


class IsRecipe(Exception):
    """The object is no adapter, but builds one, which has a process of its own anyway."""


class ApartAdapter(ProcessAdapter):
    def __init__(self, spec: str, path: Sequence[str], timeout: float | None) -> None:
        argv = [sys.executable, "-c", _BOOT, spec, str(timeout or 0), *path]
        super().__init__(argv, (timeout or LOAD_TIMEOUT) + _SLACK)
        self._timeout = (timeout or TIMEOUT) + _SLACK

    def _read_hello(self, hello: Any) -> Hello:
        if hello is None:
            raise IsRecipe
        return evolve(read_hello(hello), lookalikes=hello["lookalikes"], laws=tuple(hello["laws"]))

    def _reject(self, error: Invalid) -> None:
        if isinstance(error, GaveUp):  # In the words that it would have in this process.
            case = self._asked[0]
            self.close()
            raise AdapterError(error.reason, case.data) if case.op in OPERATIONS else SetupError(error.reason)
        super()._reject(error)


def serve() -> None:
    """The child's side."""
    spec, timeout = sys.argv[1], float(sys.argv[2])
    del sys.argv[1:]
    requests, answers = take_standard_streams()
    adapter, measuring, wanted = None, False, False
    reply: Data = {}
    listener = LineListener(lambda case, ran: reply.update(coverage=ran), lambda case: wanted)
    for line in requests:
        request = decode(line)
        reply = {"id": request.pop("id")}
        try:
            wanted = request.pop("coverage", False) or request["op"] == "functions"
            if adapter and wanted and not measuring:
                measuring = adapter.measure(listener)
            if adapter and request["op"] == "functions":
                answer: object = adapter.functions()
            elif adapter:
                (answer,) = adapter.ask([trusted_case(request)])
            elif isinstance(system := load_object(spec, timeout), Recipe):
                answer = None
            else:
                adapter = PythonAdapter(system, timeout or TIMEOUT, spec)
                answer = _greeting(adapter.hello)
            reply |= {"error": asdict(answer)} if isinstance(answer, Failure) else {"result": answer}
        except FitlawsError as error:
            reply["error"] = {"type": "adapter", "message": plain(str(error))}
        answers.write(encode(reply) + b"\n")
        answers.flush()


def _greeting(hello: Hello) -> Data:
    return {
        "name": hello.name,
        "version": hello.version,
        "operations": [*hello.dialects, *hello.unknown],
        "dialect": hello.declared,
        "cases": hello.cases,
        "lookalikes": hello.lookalikes,
        "laws": list(DEFINED),
        "coverage": True,
    }
