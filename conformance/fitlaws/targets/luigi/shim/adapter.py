"""Translates cases into calls on Luigi's `Scheduler`."""

from __future__ import annotations

import json
import logging
import tempfile
from pathlib import Path
from typing import Any

import luigi
from luigi.scheduler import Scheduler
from luigi.scheduler import scheduler as scheduler_config

from .deployment import AdapterError, Deployment

NEVER = 10**9

logging.getLogger("luigi").setLevel(logging.WARNING)


def play(deployment: Deployment, event: dict[str, Any]) -> None:
    if event["event"] == "node":
        deployment.set_limits(event["node"]["id"], event["node"]["resources"])
    elif event["event"] == "submit":
        deployment.submit(event["task"]["id"], event["task"]["reservation"])
    elif event["event"] == "bound":
        deployment.bind(event["task"]["id"], event["task"]["reservation"], event["node"])
    elif event["event"] == "finish":
        deployment.end(event["task"], "DONE")
    elif event["event"] == "fail":
        deployment.end(event["task"], "FAILED")
    elif event["event"] == "misreport":
        deployment.misreport(event["task"])
    elif event["event"] == "restart":
        deployment.restart()
    elif event["event"] == "disturb":
        deployment.disturb(event["how"])
    elif event["event"] == "recover":
        deployment.recover()
    else:
        raise AdapterError(f"Luigi has no event like {event['event']!r}")


class Luigi:
    name = "luigi"
    version = getattr(luigi, "__version__", None)
    operations = ("has_resource", "history")
    dialect = json.loads(Path(__file__).with_name("dialect.json").read_text(encoding="utf-8"))

    def __init__(self) -> None:
        # One configuration for all cases: Luigi keeps every one that is made.
        self.scratch = tempfile.TemporaryDirectory(prefix="fitlaws-luigi-")
        self.config = scheduler_config(
            state_path=str(Path(self.scratch.name, "state.pickle")), retry_delay=NEVER
        )

    def has_resource(self, want: dict[str, int], available: dict[str, int]) -> bool:
        scheduler = Scheduler(self.config, resources=available)
        scheduler.add_task(worker="worker", task_id="task", resources=want)
        return bool(scheduler.get_work(worker="worker")["task_id"] == "task")

    def history(self, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        deployment = Deployment(self.config)
        observations = []
        for event in events:
            for single in event.get("events", [event]):
                play(deployment, single)
            deployment.settle()
            observations.append(deployment.observe())
        return observations


ADAPTER = Luigi()
