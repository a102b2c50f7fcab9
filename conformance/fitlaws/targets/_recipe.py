"""What the recipes of targets share."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from fitlaws.adapters.recipe import Launch, Recipe

__all__ = ["Launch", "Recipe", "cache_folder"]


def cache_folder() -> Path:
    """Where built shims and environments are kept."""
    return Path(os.environ.get("FITLAWS_CACHE") or user_cache_path("fitlaws")).absolute()
