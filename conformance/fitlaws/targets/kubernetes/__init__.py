"""Kubernetes: kube-scheduler, the kubelet's admission, and resource.Quantity."""

from __future__ import annotations

from pathlib import Path

from fitlaws.targets._go import GoTarget
from fitlaws.targets._go_source import Upstream


def _staging_pins(upstream: Upstream) -> dict[str, str]:
    """Release v1.X.Y publishes the modules under staging/ as v0.X.Y. A checkout has its own."""
    if upstream.version is None:
        return {}
    return dict.fromkeys(upstream.nested, "v0" + upstream.version.removeprefix("v1"))


TARGET = GoTarget(
    summary="Kubernetes: kube-scheduler, kubelet admission and quantities",
    folder=Path(__file__).parent,
    module="k8s.io/kubernetes",
    default_version="v1.37.2",
    pins=_staging_pins,
    packages=("pkg/scheduler/...", "pkg/kubelet/lifecycle", "pkg/kubelet/allocation/..."),
)
