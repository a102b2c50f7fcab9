"""One kubelet's allocation manager, which admits pods and decides whether they may be resized."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from fitlaws.adapters.recipe import Launch
from fitlaws.targets import kubernetes


class _Kubelet:
    """The program of the `kubernetes` target, in another role."""

    summary = "Kubernetes: one kubelet's admission and checked resizing"
    default_version = kubernetes.TARGET.default_version
    folder = Path(__file__).parent

    def prepare(self, version: str | None, say: Callable[[str], None]) -> Launch:
        program = kubernetes.TARGET.prepare(version, say)
        return Launch((*program.argv, "kubelet", str(self.folder / "shim" / "dialect.json")), program.env)


TARGET = _Kubelet()
