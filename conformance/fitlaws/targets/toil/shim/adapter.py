"""Drives Toil's `SingleMachineBatchSystem` as its leader does."""

from __future__ import annotations

import json
from fractions import Fraction
from pathlib import Path
from typing import Any

from toil.batchSystems.abstractBatchSystem import InsufficientSystemResources
from toil.job import JobDescription
from toil.version import baseVersion

from . import machine

CASES = {"history": 1500}  # Each job that starts is a process.


class Refused(Exception):
    """Toil cannot be put in this position."""


class Live:
    def __init__(self) -> None:
        self.system: Any = None
        self.early: list[dict[str, Any]] = []  # Submitted before there is a machine to issue them to.
        self.names: dict[int, str] = {}
        self.rejected: list[str] = []

    def on_node(self, node: dict[str, Any]) -> None:
        self.node, self.has = node["id"], {"memory": None, "disk": 0, "gpu": [], **node["resources"]}
        cores, memory = float(self.has["cpu"]), self.has["memory"] or 1  # Toil asserts that there is a byte.
        self.system = machine.boot(cores, memory, self.has["disk"], len(self.has["gpu"]))
        while self.early:
            self.on_submit(self.early.pop(0))

    def on_submit(self, task: dict[str, Any]) -> None:
        if not self.system:
            self.early.append(task)
            return
        want = {"memory": 0, "disk": 0, **task["reservation"]}
        if want["memory"] == 1 and not self.has["memory"]:
            raise Refused("Toil has no machine without memory, and would give this job the one byte")
        want["cores"], want["accelerators"] = float(want.pop("cpu")), want.pop("gpu", [])
        job = JobDescription(want, task["id"])
        job.assignConfig(machine.CONFIG)
        try:
            self.names[self.system.issueBatchJob(machine.JOB, job)] = task["id"]
        except InsufficientSystemResources:
            self.rejected.append(task["id"])

    def on_finish(self, task: str) -> None:
        if not self.system:
            raise Refused("there is no batch system yet to withdraw a job from")
        for job in [job for job, name in self.names.items() if name == task]:
            if job in self.system.runningJobs:
                machine.end_process(self.system.runningJobs[job].popen)
            else:
                self.system.killBatchJobs([job])

    def observe(self) -> dict[str, Any]:
        if not self.system:
            return {"running": {}, "pending": [task["id"] for task in self.early]}
        for _ in range(1 + self.system.inputQueue.qsize()):  # A round to reap, and one for each waiting job.
            machine.run_round(self.system)
        running = {self.names[job]: self.place(*it.resources) for job, it in self.system.runningJobs.items()}
        pending = [self.names[job] for _, job, *_ in self.system.inputQueue.queue]
        return {"running": running, "pending": pending, "rejected": self.rejected}

    def place(self, slots: int, tenths: int, memory: int, disk: int, gpus: Any = ()) -> dict[str, Any]:
        ids = [self.has["gpu"][index] for index in gpus]
        held = {"cpu": Fraction(tenths, 10), "memory": memory, "disk": disk, "gpu": ids}
        return {"node": self.node, "assignment": {kind: it for kind, it in held.items() if it}}

    def close(self) -> None:
        if self.system:
            self.system.shuttingDown.set()
            machine.run_round(self.system)


class Toil:
    name, version, operations, new_system = "toil", baseVersion, ("history",), Live
    dialect = json.loads(Path(__file__).with_name("dialect.json").read_text(encoding="utf-8"))
    cases = CASES


ADAPTER = Toil()
