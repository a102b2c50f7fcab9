"""What Serve talks to in place of Ray's core. It takes every order and decides nothing."""

from __future__ import annotations

from typing import Any

# What the slow-start explanation is told about the cluster.
CLUSTER_RESOURCES = {"CPU": 1.0, "GPU": 1.0, "memory": 2.0**30}


class Actor:
    """An actor class, or a handle to an actor that never starts."""

    def options(self, **options: Any) -> Actor:
        return self

    def remote(self, *args: Any, **kwargs: Any) -> Actor:
        return self

    def __getattr__(self, method: str) -> Actor:
        return self
