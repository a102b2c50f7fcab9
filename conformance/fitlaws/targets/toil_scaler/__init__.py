"""The bin packing by which Toil's cluster scaler decides how many nodes it needs."""

from pathlib import Path

from fitlaws.targets import toil
from fitlaws.targets._python import PythonTarget, Setup

TARGET = PythonTarget(
    summary="The bin packing of Toil's cluster scaler",
    package=toil.TARGET.package,
    default_version=toil.TARGET.default_version,
    folder=Path(__file__).parent,
    setup=lambda release: Setup(shim="scaler.py"),
    shim_folder=toil.TARGET.shim_folder,
)
