"""Finds and imports the laws that users have added."""

import os
import sys
from importlib.metadata import entry_points
from pathlib import Path

from fitlaws._law import DEFINED, place_of
from fitlaws.adapters.loading import load_object
from fitlaws.formats.settings import load_settings

LOADED: dict[str, bool] = {}
"""The laws that `load_laws` brought in, each with whether an entry point did."""
_sources: set[str] = set()


def load_laws(start: Path | None = None) -> None:
    """Import the laws of installed packages, and those that the settings nearest to `start` list."""
    settings = load_settings(start)
    installed = [point.module for point in entry_points(group="fitlaws.laws")]
    if settings.laws and str(settings.folder) not in sys.path:
        sys.path.append(str(settings.folder))
    for source in [*installed, *settings.laws]:
        path = os.path.realpath(settings.folder / source) if source.endswith(".py") else source
        if path not in _sources and all(place_of(it)[0] != path for it in DEFINED.values()):
            before = set(DEFINED)
            load_object(f"{path}:")
            _sources.add(path)
            LOADED.update(dict.fromkeys(DEFINED.keys() - before, source in installed))
