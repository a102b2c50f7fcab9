"""Apache YuniKorn's scheduler core."""

from __future__ import annotations

import re
from pathlib import Path

from fitlaws.targets._go import GoTarget
from fitlaws.targets._go_source import Upstream

INTERFACE = "github.com/apache/yunikorn-scheduler-interface"


def _pins(upstream: Upstream) -> dict[str, str]:
    """A release requires a candidate of its interface, such as v1.8.0-0: take the released one."""
    candidate = re.fullmatch(r"(v\d+\.\d+\.\d+)-\d+", upstream.requires.get(INTERFACE, ""))
    if candidate is None or INTERFACE in upstream.replaces:
        return {}
    return {INTERFACE: candidate[1]}


def _tags(upstream: Upstream) -> list[str]:
    """Which of the older messages this core still takes."""
    file = upstream.folder / "pkg" / "scheduler" / "context.go"
    source = file.read_bytes() if file.is_file() else b""
    signs = {"asks": b"request.Asks", "occupied": b"nodeInfo.OccupiedResource"}
    return [tag for tag, sign in signs.items() if sign in source]


TARGET = GoTarget(
    summary="Apache YuniKorn: the core's scheduling cycle, with its queues, preemption and gangs",
    folder=Path(__file__).parent,
    module="github.com/apache/yunikorn-core",
    default_version="v1.8.0",
    pins=_pins,
    tags=_tags,
)
