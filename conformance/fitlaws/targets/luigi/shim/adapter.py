"""Drives Luigi's `Scheduler` through the calls that its workers and its server make."""

from __future__ import annotations

import json
import logging
import tempfile
from pathlib import Path
from typing import Any

import luigi
from luigi.scheduler import Scheduler
from luigi.scheduler import scheduler as scheduler_config

WORKER = "worker"
PROCESSES = 10_000  # More than any history has tasks, so that only resources hold a task back.
UNLISTED = 1

logging.getLogger("luigi").setLevel(logging.WARNING)


class AdapterError(Exception):
    """The case asks for something that Luigi does not have."""


class Nonsense(Exception):
    """Luigi did something that no answer can express."""


class Deployment:
    """One scheduler and one worker. The node is the scheduler's `[resources]` section."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.node: dict[str, Any] | None = None
        self.tasks: dict[str, dict[str, int]] = {}  # What a worker knows: each task's `resources`.
        self.scheduler = self.start()
        self.scheduler.add_worker(WORKER, {"workers": PROCESSES})

    def start(self) -> Any:
        limits = dict(self.node["resources"]) if self.node else {}
        return Scheduler(self.config, resources=limits)

    def play(self, event: dict[str, Any]) -> None:
        if event["event"] == "node":
            self.set_node(event["node"])
        elif event["event"] == "submit":
            self.tasks[event["task"]["id"]] = event["task"]["reservation"]
            self.report(event["task"]["id"], "PENDING")
        elif event["event"] == "finish":
            self.report(event["task"], "DONE")
        elif event["event"] == "restart":
            self.scheduler.dump()
            self.scheduler = self.start()
            self.scheduler.load()
        else:
            raise AdapterError(f"Luigi has no event like {event['event']!r}")
        if self.node:
            self.take_work()

    def set_node(self, node: dict[str, Any]) -> None:
        if self.node and self.node["id"] != node["id"]:
            raise AdapterError("Luigi has one pool of resources, so a history can have only one node")
        # No call removes a limit. Luigi documents a limit of 1 as meaning the same as none.
        dropped = dict.fromkeys(self.node["resources"], UNLISTED) if self.node else {}
        self.scheduler.update_resources(**{**dropped, **node["resources"]})
        self.node = node

    def report(self, task_id: str, status: str) -> None:
        resources = self.tasks.get(task_id)
        self.scheduler.add_task(worker=WORKER, task_id=task_id, status=status, resources=resources)

    def take_work(self) -> None:
        for _ in range(len(self.tasks) + 1):
            if self.scheduler.get_work(worker=WORKER)["task_id"] is None:
                return
        raise Nonsense("Luigi never settled: it handed out more tasks than were submitted")

    def observe(self) -> dict[str, Any]:
        running = {}
        for task_id in self.scheduler.task_list(status="RUNNING", limit=False):
            held = self.scheduler.get_running_task_resources(task_id)["resources"]
            running[task_id] = {"node": self.node and self.node["id"], "assignment": dict(held or {})}
        return {"running": running, "pending": list(self.scheduler.task_list(status="PENDING", limit=False))}


class Luigi:
    name = "luigi"
    version = getattr(luigi, "__version__", None)
    operations = ("has_resource", "history")
    dialect = json.loads(Path(__file__).with_name("dialect.json").read_text(encoding="utf-8"))

    def __init__(self) -> None:
        # One configuration for all cases: Luigi keeps every one that is made.
        self.scratch = tempfile.TemporaryDirectory(prefix="fitlaws-luigi-")
        self.config = scheduler_config(state_path=str(Path(self.scratch.name, "state.pickle")))

    def has_resource(self, want: dict[str, int], available: dict[str, int]) -> bool:
        scheduler = Scheduler(self.config, resources=available)
        scheduler.add_task(worker=WORKER, task_id="task", resources=want)
        return bool(scheduler.get_work(worker=WORKER)["task_id"] == "task")

    def history(self, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        Path(self.config.state_path).unlink(missing_ok=True)
        deployment = Deployment(self.config)
        observations = []
        for event in events:
            deployment.play(event)
            observations.append(deployment.observe())
        return observations


ADAPTER = Luigi()
