"""Kueue's scheduler, cache, queues and core controllers."""

from __future__ import annotations

from pathlib import Path

from fitlaws.targets._go import GoTarget

TARGET = GoTarget(
    summary="Kueue: admission against a tree of quotas, preemption and gangs",
    folder=Path(__file__).parent,
    module="sigs.k8s.io/kueue",
    default_version="v0.17.0",
    packages=("pkg/...",),
)
