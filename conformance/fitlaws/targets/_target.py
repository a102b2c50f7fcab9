"""From the name of a target, or a Python object, to a running adapter and its baseline."""

from __future__ import annotations

import os
import pkgutil
import shlex
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitlaws import targets
from fitlaws.adapters.apart import ApartAdapter, IsRecipe
from fitlaws.adapters.base import Adapter
from fitlaws.adapters.loading import LOAD_TIMEOUT, in_time, load_object, own_path, would_clash
from fitlaws.adapters.process import ProcessAdapter
from fitlaws.adapters.python import TIMEOUT as TIMEOUT
from fitlaws.adapters.python import PythonAdapter
from fitlaws.adapters.recipe import CoveringRecipe, Launch, Recipe
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS
from fitlaws.core.shape import suggestion
from fitlaws.errors import SetupError
from fitlaws.formats.baseline import Entry, load_baseline
from fitlaws.formats.settings import Settings
from fitlaws.targets._go_tool import cover_flags, modules_in

if TYPE_CHECKING:
    from fitlaws.kube.settings import KubeSettings


def named_targets() -> dict[str, str]:
    """Each bundled or installed target, with its import path."""
    installed = {point.name: point.value for point in entry_points(group="fitlaws.targets")}
    folders = [it.name for it in pkgutil.iter_modules(targets.__path__) if not it.name.startswith("_")]
    return installed | {name.replace("_", "-"): f"fitlaws.targets.{name}:TARGET" for name in folders}


class Target:
    """Raises `SetupError` at once if the name means nothing. Nothing is built or started until `open`.

    A Python object is loaded at once, within `timeout`. With `apart`, one that is named by a string is
    loaded by `open` instead, in a process of its own. So is one that could get another target's modules.
    A `kube:` target's settings are those of the project at `folder`, or here.
    """

    def __init__(
        self,
        spec: str | object,
        apart: bool = False,
        timeout: float | None = None,
        folder: Path | None = None,
    ) -> None:
        self._folder = folder
        self._kube: tuple[list[str], KubeSettings] | None = None
        self.recipe: Recipe | None = None
        self._command: list[str] | None = None
        self._version: str | None = None
        self._path_apart: list[str] | None = None
        self._open: Callable[[float], Adapter]
        if isinstance(spec, str):
            self.spec = spec
            self._resolve(spec, apart, timeout)
        else:
            self.spec = import_path(spec)
            self._adopt(in_time(self.spec, spec, timeout) if isinstance(spec, type) else spec)

    def _resolve(self, spec: str, apart: bool, timeout: float | None) -> None:
        scheme, colon, rest = spec.partition(":")
        name, at, version = spec.partition("@")
        if spec == "reference":
            self._open = lambda timeout: ReferenceAdapter()
        elif colon and scheme == "mutant":
            changes = _changes(rest)
            self._open = lambda timeout: ReferenceAdapter(*changes, name=spec)
        elif colon and scheme == "cmd":
            self._command = _split(scheme, rest)
        elif colon and scheme == "kube":
            from fitlaws.kube import settings

            self._kube = (
                settings.checked_command(_split(scheme, rest)),
                settings.load_kube_settings(self._folder),
            )
            settings.require_extra()
        elif name in (named := named_targets()):
            self._adopt(load_object(named[name], timeout))
            if at and not (version and self.recipe):
                cause = "nothing follows the @" if self.recipe else f"{name} has no versions to choose from"
                raise SetupError(f"{spec}: {cause}")
            self._version = version or None
        elif ":" in name and (apart or would_clash(spec)):
            self._path_apart = own_path(spec)
        elif ":" in name:
            self._adopt(load_object(spec, timeout))
        else:
            forms = "A program is cmd:COMMAND, and a Python object is package.module:object."
            raise SetupError(f"unknown target {name!r}; {suggestion(name, ['reference', *named])}\n{forms}")

    def _adopt(self, system: object) -> None:
        if isinstance(system, Recipe):
            self.recipe = system
        else:
            self._open = lambda timeout: PythonAdapter(system, timeout, self.spec)

    def open(
        self,
        timeout: float | None = None,
        say: Callable[[str], None] = lambda text: None,
        coverage: bool = False,
    ) -> Adapter:
        """With `coverage`, a program that has to be built for it is."""
        if self._command:
            return _start(
                _covered(self._command) if coverage else Launch(tuple(self._command)), timeout or TIMEOUT
            )
        if self._kube:
            from fitlaws.kube.adapter import KubeAdapter

            return KubeAdapter(*self._kube, timeout, say)
        if self._path_apart is not None and self.recipe is None:
            try:
                return ApartAdapter(self.spec, self._path_apart, timeout)
            except IsRecipe:
                self._adopt(load_object(self.spec, timeout))
        if self.recipe is None:
            return self._open(timeout or TIMEOUT)
        try:
            if coverage and isinstance(self.recipe, CoveringRecipe):
                launch = self.recipe.prepare_covered(self._version, say)
            else:
                launch = self.recipe.prepare(self._version, say)
        except OSError as error:
            raise SetupError(f"cannot set up {self.spec}: {error}") from None
        return _start(launch, timeout or LOAD_TIMEOUT)

    def baseline(self, settings: Settings) -> list[Entry]:
        """The entries that ship with the target, then the project's own."""
        entries = []
        if self.recipe and (bundled := self.recipe.folder / "baseline.json").is_file():
            repairing = settings.updating and bundled.resolve() == settings.baseline.resolve()
            entries += load_baseline(bundled, self._version in (None, self.recipe.default_version), repairing)
        if settings.baseline.exists() or (settings.baseline_is_named and not settings.updating):
            entries += load_baseline(settings.baseline, repairing=settings.updating)
        return entries


def _start(launch: Launch, timeout: float) -> Adapter:
    adapter = ProcessAdapter(launch.argv, timeout, launch.env)
    adapter.modules = launch.modules
    return adapter


def _covered(command: list[str]) -> Launch:
    """If the command builds Go, as `go run` does, the modules of this project get counters."""
    modules = modules_in(Path.cwd())
    flags = [*cover_flags(f"{it}/..." for it in modules), os.environ.get("GOFLAGS", "")]
    return Launch(tuple(command), {"GOFLAGS": " ".join(flags)} if modules else {}, modules)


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


def _split(scheme: str, command: str) -> list[str]:
    try:
        argv = shlex.split(command)
    except ValueError as error:
        raise SetupError(f"cannot split the command {command!r}: {error}") from None
    if not argv:
        raise SetupError(f"{scheme}: needs a command after the colon")
    return argv
