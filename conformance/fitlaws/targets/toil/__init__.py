"""The batch system with which Toil runs jobs on one machine."""

from pathlib import Path

from fitlaws.targets._python import PythonTarget

TARGET = PythonTarget(
    summary="Toil's single-machine batch system: cores, memory, disk and accelerators",
    package="toil",
    default_version="9.6.0",
    folder=Path(__file__).parent,
)
