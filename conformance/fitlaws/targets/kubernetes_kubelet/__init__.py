"""One kubelet's allocation manager, which admits pods and decides whether they may be resized."""

from pathlib import Path

from fitlaws.targets import kubernetes
from fitlaws.targets._go import GoVariant

TARGET = GoVariant(
    kubernetes.TARGET,
    "kubelet",
    Path(__file__).parent,
    "Kubernetes: one kubelet's admission and checked resizing",
)
