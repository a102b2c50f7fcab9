"""Dask's distributed scheduler and its workers."""

from pathlib import Path

from fitlaws.targets._python import PythonTarget

TARGET = PythonTarget(
    summary="Dask distributed: the scheduler and its workers' state machines",
    package="distributed",
    default_version="2026.11.0",
    folder=Path(__file__).parent,
)
