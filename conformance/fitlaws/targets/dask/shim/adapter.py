"""Translates cases into calls on an in-process Dask cluster."""

from __future__ import annotations

import asyncio
import gc
import json
import logging
import tempfile
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

import dask
import distributed
import distributed.core

from .cluster import Cluster
from .node import AdapterError

logging.getLogger("distributed").setLevel(logging.ERROR)
# Watching the host and serving pages would take threads, and most of the time of each case.
dask.config.set(
    {
        "distributed.scheduler.http.routes": [],
        "distributed.worker.profile.enabled": False,
        "distributed.admin.system-monitor.disk": False,
        "distributed.admin.system-monitor.gil.enabled": False,
    }
)
distributed.core.SystemMonitor = cache(distributed.core.SystemMonitor)  # One will do for all schedulers.


def amounts(resources: dict[str, Any]) -> dict[str, float]:
    """As a user would write them: 2 is an int and 0.1 a float."""
    return {kind: float(n) if isinstance(n, Fraction) else n for kind, n in resources.items()}


async def play(cluster: Cluster, event: dict[str, Any]) -> None:
    if event["event"] == "node":
        await cluster.set_node(event["node"]["id"], amounts(event["node"]["resources"]))
    elif event["event"] == "remove":
        cluster.remove_node(event["node"])
    elif event["event"] == "submit":
        cluster.submit(event["task"]["id"], amounts(event["task"]["reservation"]))
    elif event["event"] == "pinned":
        cluster.submit(event["task"]["id"], amounts(event["task"]["reservation"]), event["node"])
    elif event["event"] in ("finish", "fail"):
        cluster.end(event["task"], fails=event["event"] == "fail")
    elif event["event"] == "cancel":
        cluster.cancel(event["task"])
    elif event["event"] == "misreport":
        cluster.misreport(event["task"])
    elif event["event"] == "disturb":
        cluster.disturb(event["how"])
    elif event["event"] == "recover":
        cluster.mail.recover()
    else:
        raise AdapterError(f"Dask has no event like {event['event']!r}")


class Dask:
    name = "dask"
    version = distributed.__version__
    operations = ("has_resource", "history")
    cases = MappingProxyType({"has_resource": 300, "history": 1500})  # Each one builds a scheduler.
    dialect = json.loads(Path(__file__).with_name("dialect.json").read_text(encoding="utf-8"))

    def __init__(self) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="fitlaws-dask-")
        self.loop = asyncio.new_event_loop()
        # Each case leaves a scheduler full of cycles. Collecting them should not walk all of Dask each time.
        gc.freeze()
        gc.set_threshold(20_000)

    def has_resource(self, want: dict[str, Any], available: dict[str, Any]) -> bool:
        """Both the scheduler and the worker must agree before a task starts."""
        node = {"event": "node", "node": {"id": "node", "resources": available}}
        submit = {"event": "submit", "task": {"id": "task", "reservation": want}}
        return "task" in self.history([node, submit])[-1]["running"]

    def history(self, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return self.loop.run_until_complete(self._history(events))

    async def _history(self, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        cluster = Cluster(self.scratch.name)
        observations = []
        try:
            for event in events:
                for single in event.get("events", [event]):
                    await play(cluster, single)
                await cluster.settle()
                observations.append(cluster.observe())
        finally:
            await cluster.close()
        return observations


ADAPTER = Dask()
