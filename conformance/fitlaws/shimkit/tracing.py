"""Counts the lines of a Python system that run. Like runner.py, it keeps to the standard library of 3.8."""

from __future__ import annotations

import dis
import inspect
import os
import sys
import sysconfig
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

_FITLAWS = str(Path(__file__).resolve().parent.parent)


class Tracer:
    """`packages` are the system's. If there are none, it is all code that is neither installed nor ours."""

    def __init__(self, packages: Iterable[str]) -> None:
        self._roots = tuple(root for name in packages for root in _roots_of(name))
        models = getattr(sys.modules.get("fitlaws_models"), "__path__", [])
        self._foreign = tuple(map(_as_folder, [sysconfig.get_path("stdlib"), _FITLAWS, *models]))
        self._counters: dict[str, Callable[..., Any] | None] = {}
        self._counts: dict[str, dict[int, int]] = {}
        self._listed: dict[str, list[dict[str, object]]] = {}

    def _is_own(self, path: str) -> bool:
        if self._roots:
            return path.startswith(self._roots)
        installed = {"site-packages", "dist-packages"}.intersection(Path(path).parts)
        return os.path.isfile(path) and not installed and not path.startswith(self._foreign)

    def _counter(self, file: str) -> Callable[..., Any] | None:
        if not self._is_own(path := os.path.realpath(file)):
            return None
        counts = self._counts.setdefault(path, defaultdict(int))

        def count(frame: FrameType, event: str, _: object) -> Callable[..., Any]:
            if event == "line":
                counts[frame.f_lineno] += 1
            return count

        return count

    def _enter(self, frame: FrameType, event: str, _: object) -> Callable[..., Any] | None:
        file = frame.f_code.co_filename
        if file not in self._counters:
            self._counters[file] = self._counter(file)
        return self._counters[file]

    @contextmanager
    def measuring(self, ran: dict[str, dict[int, int]]) -> Iterator[None]:
        """Adds to `ran` how often each line runs inside the block, and in the threads that it starts."""
        before = sys.gettrace()
        threading.settrace(self._enter)
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(before)
            threading.settrace(before)
            for path, counts in list(self._counts.items()):
                if counts:
                    ran[path] = dict(counts)
                    counts.clear()

    def functions(self) -> dict[str, list[dict[str, object]]]:
        """Those of each file of the system that has been imported."""
        modules = [it for it in list(sys.modules.values()) if type(it) is type(sys)]
        files = [os.path.realpath(file) for it in modules if (file := vars(it).get("__file__"))]
        for path in [*files, *self._counts]:
            if path not in self._listed and path.endswith(".py") and self._is_own(path):
                with suppress(OSError, SyntaxError, ValueError):  # It has changed since.
                    module = compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
                    self._listed[path] = list(_functions_in(module, ""))
        return self._listed


def _as_folder(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")


def _roots_of(name: str) -> list[str]:
    spec = find_spec(name)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}")
    folders = spec.submodule_search_locations
    return list(map(_as_folder, folders)) if folders else [os.path.realpath(spec.origin or "")]


def _inner(code: CodeType) -> list[CodeType]:
    return [it for it in code.co_consts if isinstance(it, CodeType)]


def _lines(code: CodeType) -> set[int]:
    """With those of its lambdas and comprehensions."""
    own = {line for _, line in dis.findlinestarts(code) if line}
    return own.union(*(_lines(it) for it in _inner(code) if it.co_name.startswith("<")))


def _functions_in(outer: CodeType, prefix: str) -> Iterator[dict[str, object]]:
    for code in _inner(outer):
        named = not code.co_name.startswith("<")
        if named and code.co_flags & inspect.CO_NEWLOCALS:
            lines = _lines(code)  # The `def` runs when the function is made, and not when it is called.
            yield {"name": prefix + code.co_name, "lines": sorted(lines - {code.co_firstlineno} or lines)}
        yield from _functions_in(code, f"{prefix}{code.co_name}." if named else prefix)
