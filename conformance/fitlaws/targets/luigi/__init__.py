"""Luigi's central scheduler."""

from pathlib import Path

from fitlaws.targets._python import PythonTarget, Setup


def _setup(release: tuple[int, ...] | None) -> Setup:
    # Luigi 2 imports names that Python 3.10 removed from `collections`.
    return Setup(python="3.9") if release is not None and (1,) <= release < (3,) else Setup()


TARGET = PythonTarget(
    summary="Luigi's central scheduler: one pool of resources, with its saved state",
    package="luigi",
    default_version="3.8.1",
    folder=Path(__file__).parent,
    setup=_setup,
)
