"""Ray Serve: replica options, their demand, the slow-start explanation, and the pack scheduler."""

from __future__ import annotations

from pathlib import Path

from fitlaws.errors import SetupError
from fitlaws.targets._python import PythonTarget, Setup

# Many of Ray's calls start a cluster if they find none. The shims make no such call, and with these
# settings a release that added one would fail instead.
NO_CLUSTER = {"RAY_ENABLE_AUTO_CONNECT": "0", "RAY_USAGE_STATS_ENABLED": "0"}

# Serve chooses nodes itself only with this strategy, which has had two names.
PACKING = {"RAY_SERVE_USE_COMPACT_SCHEDULING_STRATEGY": "1", "RAY_SERVE_USE_PACK_SCHEDULING_STRATEGY": "1"}

OLDEST_RAY_2 = (2, 47)


def _undeclared(release: tuple[int, ...] | None) -> tuple[str, ...]:
    """Serve 2.57 imports Jinja, which its extra does not install. The pinned release needs no help."""
    return ("jinja2",) if release and (2, 57) <= release < (2, 61) else ()


def setup(release: tuple[int, ...] | None) -> Setup:
    if release is None or release >= OLDEST_RAY_2:
        return Setup(extras=("serve",), requirements=_undeclared(release), env={**NO_CLUSTER, **PACKING})
    if release[:2] in [(1, 12), (1, 13)]:
        pins = ("protobuf==3.20.3", "pydantic==1.10.27", "fastapi==0.125.0")
        return Setup(python="3.9", extras=("serve",), requirements=pins, shim="ray1.py", env=NO_CLUSTER)
    raise SetupError("The ray target knows Serve's internals in Ray 1.12, 1.13, and 2.47 or later only.")


TARGET = PythonTarget(
    summary="Ray Serve's replica options, slow-start explanation and pack scheduler",
    package="ray",
    default_version="2.61.0",
    folder=Path(__file__).parent,
    setup=setup,
)


def sibling(folder: Path, shim: str, summary: str) -> PythonTarget:
    """A target for another part of Ray, which shares this one's environment and translation."""

    def sibling_setup(release: tuple[int, ...] | None) -> Setup:
        if release is not None and release < OLDEST_RAY_2:
            raise SetupError("The targets for Ray's autoscalers know Ray 2.47 or later only.")
        return Setup(extras=("serve",), requirements=_undeclared(release), shim=shim, env=NO_CLUSTER)

    return PythonTarget(
        summary=summary,
        package=TARGET.package,
        default_version=TARGET.default_version,
        folder=folder,
        setup=sibling_setup,
        shim_folder=TARGET.shim_folder,
    )
