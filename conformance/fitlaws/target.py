"""From the name of a target, or a Python object, to a running adapter and its baseline."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import reduce
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from fitlaws import targets
from fitlaws.adapters.base import Adapter
from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.python import PythonAdapter, describe_exception
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.baseline import Entry, load_baseline
from fitlaws.errors import SetupError
from fitlaws.mutants import MUTANTS
from fitlaws.settings import Settings
from fitlaws.shape import suggestion
from fitlaws.targets._recipe import Recipe

TIMEOUT = 20.0
RECIPE_TIMEOUT = 180.0
"""A real system may take long to import on a busy machine."""


def named_targets() -> dict[str, str]:
    """Each bundled or installed target, with its import path."""
    installed = {point.name: point.value for point in entry_points(group="fitlaws.targets")}
    folders = [it.name for it in pkgutil.iter_modules(targets.__path__) if not it.name.startswith("_")]
    return installed | {name.replace("_", "-"): f"fitlaws.targets.{name}:TARGET" for name in folders}


def load_object(path: str) -> Any:
    """The object at `package.module:object` or `folder/file.py:object`. A class is instantiated."""
    where, _, attribute = path.rpartition(":") if ":" in path else (path, "", "")
    folder = str(Path(where).absolute().parent if where.endswith(".py") else Path.cwd())
    if folder not in sys.path and not where.startswith("fitlaws."):
        sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):
            module = _run_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
            found = reduce(getattr, filter(None, attribute.split(".")), module)
            return found() if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        plain = isinstance(error, (ImportError, AttributeError, FileNotFoundError))
        raise SetupError(f"cannot load {path}: {error if plain else describe_exception(error)}") from None


def _run_file(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"fitlaws_adapter_{path.stem}", path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Target:
    """Raises `SetupError` at once if the name means nothing. Nothing is built or started until `open`."""

    def __init__(self, spec: str | object) -> None:
        self.recipe: Recipe | None = None
        self._version: str | None = None
        self._open: Callable[[float], Adapter]
        if isinstance(spec, str):
            self.spec = spec
            self._resolve(spec)
        else:
            self.spec = import_path(spec)
            self._adopt(spec() if isinstance(spec, type) else spec)

    def _resolve(self, spec: str) -> None:
        scheme, colon, rest = spec.partition(":")
        name, at, version = spec.partition("@")
        if spec == "reference":
            self._open = lambda timeout: ReferenceAdapter()
        elif colon and scheme == "mutant":
            changes = _changes(rest)
            self._open = lambda timeout: ReferenceAdapter(*changes, name=spec)
        elif colon and scheme == "cmd":
            argv = _split(rest)
            self._open = lambda timeout: ProcessAdapter(argv, timeout)
        elif name in (named := named_targets()):
            self._adopt(load_object(named[name]))
            if at and not (version and self.recipe):
                cause = "nothing follows the @" if self.recipe else f"{name} has no versions to choose from"
                raise SetupError(f"{spec}: {cause}")
            self._version = version or None
        elif ":" in name:
            self._adopt(load_object(spec))
        else:
            forms = "A program is cmd:COMMAND, and a Python object is package.module:object."
            raise SetupError(f"unknown target {name!r}; {suggestion(name, ['reference', *named])}\n{forms}")

    def _adopt(self, system: object) -> None:
        if isinstance(system, Recipe):
            self.recipe = system
        else:
            self._open = lambda timeout: PythonAdapter(system, timeout, self.spec)

    def open(self, timeout: float | None = None, say: Callable[[str], None] = lambda text: None) -> Adapter:
        if self.recipe is None:
            return self._open(timeout or TIMEOUT)
        try:
            launch = self.recipe.prepare(self._version, say)
        except OSError as error:
            raise SetupError(f"cannot set up {self.spec}: {error}") from None
        return ProcessAdapter(launch.argv, timeout or RECIPE_TIMEOUT, launch.env)

    def baseline(self, settings: Settings) -> list[Entry]:
        """The entries that ship with the target, then the project's own."""
        entries = []
        if self.recipe and (bundled := self.recipe.folder / "baseline.json").is_file():
            entries += load_baseline(bundled, binding=self._version in (None, self.recipe.default_version))
        if settings.baseline_is_named or settings.baseline.exists():
            entries += load_baseline(settings.baseline)
        return entries


def import_path(system: object) -> str:
    """How the command line would name a Python object, as well as can be told."""
    kind: Any = system if hasattr(system, "__qualname__") else type(system)
    module = sys.modules.get(kind.__module__)
    if isinstance(system, type(sys)):
        return f"{system.__name__}:"
    file = getattr(module, "__file__", None)
    if file and Path(file).is_relative_to(Path.cwd()) and not getattr(module, "__package__", ""):
        return f"{Path(file).relative_to(Path.cwd())}:{kind.__qualname__}"
    return f"{kind.__module__}:{kind.__qualname__}"


def _changes(names: str) -> list[type]:
    for name in names.split("+"):
        if name not in MUTANTS:
            hint = suggestion(name, MUTANTS)
            raise SetupError(f"unknown mutant {name!r}; {hint if '?' in hint else 'see `fitlaws mutants`'}")
    return list({change: None for name in names.split("+") for change in MUTANTS[name].changes})


def _split(command: str) -> list[str]:
    try:
        argv = shlex.split(command)
    except ValueError as error:
        raise SetupError(f"cannot split the command {command!r}: {error}") from None
    if not argv:
        raise SetupError("cmd: needs a command after the colon")
    return argv
