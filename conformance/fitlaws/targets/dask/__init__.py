"""Dask's distributed scheduler and its workers."""

from pathlib import Path

from fitlaws.errors import SetupError
from fitlaws.targets._python import PythonTarget, Setup


def _setup(release: tuple[int, ...] | None) -> Setup:
    # A checkout without its tags calls itself version 0.
    if release is not None and (1,) <= release < (2023, 12):
        raise SetupError("The dask target needs distributed 2023.12.0 or later.")
    return Setup()


TARGET = PythonTarget(
    summary="Dask distributed: the scheduler and its workers' state machines",
    package="distributed",
    default_version="2026.11.0",
    folder=Path(__file__).parent,
    setup=_setup,
)
