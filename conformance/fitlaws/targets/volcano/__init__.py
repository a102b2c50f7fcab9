"""Volcano's scheduler."""

from __future__ import annotations

from pathlib import Path

from fitlaws.targets._go import GoTarget
from fitlaws.targets._go_source import Upstream

APIS = "volcano.sh/apis"


def _pins(upstream: Upstream) -> dict[str, str]:
    """Since 1.14 the API types lie in a folder that a download leaves out, and are published apart."""
    if APIS not in upstream.nested or upstream.version is None:
        return {}
    if upstream.version in ("v1.15.0", "v1.15.1"):  # the same types, and more module proxies hold them
        return {APIS: "v1.15.2"}
    return {APIS: upstream.version}


TARGET = GoTarget(
    summary="Volcano: the scheduler's cache, actions and plugins, with queues, gangs and GPUs",
    folder=Path(__file__).parent,
    module="volcano.sh/volcano",
    default_version="v1.15.1",
    pins=_pins,
    packages=("pkg/scheduler/...",),
)
