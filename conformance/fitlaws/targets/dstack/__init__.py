"""dstack's run specs, the server's normalisation, and its matching of offers and instances."""

from pathlib import Path

from fitlaws.targets._python import PythonTarget, Setup
from fitlaws.targets._recipe import cache_folder


def _setup(release: tuple[int, ...] | None) -> Setup:
    # Importing the server makes its data folder, which must not be that of the user's own server.
    return Setup(extras=("server",), env={"DSTACK_SERVER_DIR": str(cache_folder() / "dstack-server")})


TARGET = PythonTarget(
    summary="dstack: run specs, the server's defaults, offer and instance matching",
    package="dstack",
    default_version="0.22.5",
    folder=Path(__file__).parent,
    setup=_setup,
)
