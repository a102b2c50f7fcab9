"""Luigi's central scheduler."""

from pathlib import Path

from fitlaws.targets._python import PythonTarget

TARGET = PythonTarget(
    summary="Luigi's central scheduler: one pool of resources, with its saved state",
    package="luigi",
    default_version="3.8.1",
    folder=Path(__file__).parent,
)
