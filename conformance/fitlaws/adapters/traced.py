"""Coverage of a system that runs in this process."""

from __future__ import annotations

from collections.abc import Callable

from fitlaws.adapters.base import Adapter
from fitlaws.adapters.lines import Functions, LineListener, Lines, read_functions
from fitlaws.core.operation import Case
from fitlaws.errors import SetupError
from fitlaws.shimkit.runner import tracer_for


class TracedAdapter(Adapter):
    _system: object = None
    """Its `packages`, if it has any, say which code is the system's."""
    _on_lines: LineListener | None = None

    def measure(self, listener: LineListener) -> bool:
        try:
            self._tracer = tracer_for(self._system)
        except Exception as error:
            raise SetupError(str(error)) from None
        self._on_lines = listener
        return True

    def functions(self) -> Functions:
        return read_functions(self._tracer.functions())

    def _traced(self, answer: Callable[..., object]) -> Callable[..., object]:
        """`answer` takes a case first."""
        if (listener := self._on_lines) is None:
            return answer

        def measured(case: Case, *more: object) -> object:
            if not listener.wants(case):
                return answer(case, *more)
            ran: Lines = {}
            with self._tracer.measuring(ran):
                result = answer(case, *more)
            listener.note(case, ran)
            return result

        return measured
