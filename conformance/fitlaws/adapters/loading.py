"""Imports the Python object that a target names."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import reduce
from pathlib import Path
from typing import Any

from fitlaws.adapters.python import is_control
from fitlaws.adapters.watchdog import Watchdog
from fitlaws.errors import SetupError
from fitlaws.shimkit.runner import describe_exception

LOAD_TIMEOUT = 180.0
"""A real system may take long to import on a busy machine."""

_homes: set[str] = set()
"""The folders that targets were loaded from."""
_added: set[str] = set()
"""What loading them put on `sys.path`."""


def load_object(path: str, timeout: float | None = None) -> Any:
    """The object at `package.module:object` or `folder/file.py:object`. A class is instantiated."""
    where, attribute = _split(path)
    before = set(sys.path)
    if not where.startswith("fitlaws."):
        _homes.add(folder := _home(where))
        if folder not in sys.path:
            sys.path.insert(0, folder)

    def load() -> Any:
        module = _run_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
        found = reduce(getattr, filter(None, attribute.split(".")), module)
        return found() if isinstance(found, type) else found

    try:
        with redirect_stdout(sys.stderr):
            return in_time(path, load, timeout)
    except BaseException as error:
        if is_control(error) or isinstance(error, _TooSlow):
            raise
        plain = isinstance(error, (ImportError, AttributeError, FileNotFoundError))
        raise SetupError(f"cannot load {path}: {error if plain else describe_exception(error)}") from None
    finally:
        _added.update(set(sys.path) - before)


class _TooSlow(SetupError):
    pass


def in_time(name: str, load: Callable[[], Any], timeout: float | None) -> Any:
    """Runs an import or a constructor."""
    seconds = timeout or LOAD_TIMEOUT
    message = f"cannot load {name}: it was not ready in {seconds:g} s (raise --timeout); it was in "
    return Watchdog(seconds, lambda place: _TooSlow(message + place)).run(load)


def own_path(path: str) -> list[str]:
    """The `sys.path` that a target would have if no other had been loaded."""
    where, _ = _split(path)
    return [_home(where)] * where.endswith(".py") + [str(it) for it in sys.path if it not in _added]


def would_clash(path: str) -> bool:
    """Whether the target's folder, and that of one loaded before, have a module of the same name."""
    folder = _home(_split(path)[0])
    others = (_homes - {folder}).intersection(sys.path)
    return any(_modules(folder) & _modules(other) for other in others)


def _modules(folder: str) -> set[str]:
    with suppress(OSError):
        stems = {name.removesuffix(".py") for name in os.listdir(folder)}
        return {stem for stem in stems if stem.isidentifier() and not stem.startswith("__")}
    return set()


def _split(path: str) -> tuple[str, str]:
    where, _, attribute = path.rpartition(":") if ":" in path else (path, "", "")
    return where, attribute


def _home(where: str) -> str:
    return str(Path(where).absolute().parent if where.endswith(".py") else Path.cwd())


def _run_file(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"fitlaws_adapter_{path.stem}", path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
