"""Asks an adapter that may be unfinished: what goes wrong with one case costs only that case."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.python import PythonAdapter
from fitlaws.adapters.reply import GaveUp
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Failure
from fitlaws.core.operation import Case
from fitlaws.errors import AdapterError, Invalid, SetupError
from fitlaws.shimkit.runner import OPT_OUTS, play

_GAVE_UP = str(GaveUp(""))


def _relaxed(adapter: Adapter) -> Adapter:
    """A program may go on after an error of the type `adapter`, and a live system may lack some events."""

    def reject(error: Invalid) -> None:
        assert isinstance(adapter, ProcessAdapter)
        if not isinstance(error, GaveUp):
            adapter._fail(str(error))
        raise AdapterError(str(error), adapter._asked.popleft().data)

    if type(adapter) is ProcessAdapter:
        adapter._reject = reject  # type: ignore[method-assign]
    methods = adapter._methods if isinstance(adapter, PythonAdapter) else {}
    if isinstance(method := methods.get("history"), partial) and method.func is play:
        methods["history"] = partial(play, SimpleNamespace(dialect=dict(OPT_OUTS.values())), method.args[1])
    return adapter


class Lenient:
    def __init__(self, start: Callable[[], Adapter]) -> None:
        self._start = start
        self._adapter: Adapter | None = None
        self._fatal: dict[bytes, Failure] = {}
        """A restart is slow, so a case that forces one is not sent again."""
        self.answered: Case | None = None
        """The last case that got a proper answer."""
        self.hello = self._running().hello

    def _running(self) -> Adapter:
        self._adapter = self._adapter or _relaxed(self._start())
        return self._adapter

    def _try(self, case: Case) -> object:
        try:
            return self._running().ask([case])[0]
        except (AdapterError, SetupError) as error:
            said = " ".join(str(error).partition("\nIts standard error")[0].split())
            # Giving up on this case, but not on one that it knows, is an adapter's way to refuse.
            if said.startswith(_GAVE_UP) and self.answered not in (None, case) and self._still_answers():
                return Failure("refused", said.removeprefix(_GAVE_UP))
            self.close()
            return self._fatal.setdefault(case.text, Failure("broken", said))

    def _still_answers(self) -> bool:
        try:
            return bool(self.answered and not isinstance(self._running().ask([self.answered])[0], Failure))
        except AdapterError:
            return False

    def send(self, case: Case, dialect: Dialect) -> object:
        """The answer as a typed value, or a `Failure`."""
        if isinstance(answer := self._fatal.get(case.text) or self._try(case), Failure):
            return answer
        try:
            (answer,) = self._running().read_answers([case], [answer], {case.op: dialect})
        except AdapterError as error:
            return Failure("broken", str(error).partition("\n")[0])
        self.answered = case
        return answer

    def close(self) -> None:
        if self._adapter:
            self._adapter.close()
        self._adapter = None
