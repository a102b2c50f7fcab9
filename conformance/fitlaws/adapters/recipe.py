"""What a bundled or installed target provides: a way to get a program that speaks the protocol."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

from attrs import field, frozen


@frozen
class Launch:
    """A built adapter: its command line, and additions to its environment."""

    argv: tuple[str, ...]
    env: Mapping[str, str] = field(factory=dict)
    modules: Mapping[str, Path] = field(factory=dict)
    """For coverage: the folder of each Go module that the program may name a file of."""


@runtime_checkable
class Recipe(Protocol):
    """The `TARGET` of a target's package. Its folder holds `baseline.json` and `shim/dialect.json`."""

    @property
    def summary(self) -> str: ...

    @property
    def default_version(self) -> str: ...

    @property
    def folder(self) -> Path: ...

    def prepare(self, version: str | None, say: Callable[[str], None]) -> Launch:
        """Build the adapter for what follows the `@` in the target's name, unless the cache has it.

        Reports slow steps through `say`, and raises `SetupError` with the cause and the remedy.
        """


@runtime_checkable
class CoveringRecipe(Protocol):
    def prepare_covered(self, version: str | None, say: Callable[[str], None]) -> Launch:
        """As `prepare`, for an adapter that can say which lines of its system ran."""
