"""Luigi's `Scheduler`, and the calls that its workers and its server make.

Each task has a worker of its own with one process, as when `luigi` is run once for each.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any

import luigi.scheduler

from .network import Network

UNLISTED = 1


class AdapterError(Exception):
    """The case asks for something that Luigi does not have."""


class Nonsense(Exception):
    """Luigi did something that no answer can express."""


class Clock:
    """Takes the place of the scheduler's `time` module. It ticks when read, as tasks are ranked by age."""

    now = 1e6

    def time(self) -> float:
        self.now += 1e-6
        return self.now


@dataclass(eq=False)
class Worker:
    id: str
    task: str
    resources: dict[str, int]
    state: str = "asking"
    """Or `hanging` for a reply that holds its task, `running`, or `gone`."""
    is_over: bool = False
    """Whether the history has ended the task."""


class Deployment:
    """The node is the scheduler's `[resources]` section."""

    def __init__(self, config: Any) -> None:
        self.clock = luigi.scheduler.time = Clock()
        self.config = config
        self.scheduler = luigi.scheduler.Scheduler(config, resources={})
        self.network = Network()
        self.node: str | None = None
        self.limits: dict[str, int] | None = None
        self.is_configured = False
        self.workers: dict[str, Worker] = {}
        self.visitors = 0
        self.fates: deque[str] = deque()
        """Of the next calls to `get_work`."""

    def set_limits(self, node: str, limits: dict[str, int]) -> None:
        def update() -> None:
            self.scheduler.update_resources(**{**dropped, **limits})
            self.is_configured = True

        self._name_pool(node)
        # No call removes a limit. Luigi documents a limit of 1 as meaning the same as none.
        dropped = dict.fromkeys(self.limits or {}, UNLISTED)
        self.limits = limits
        self.network.send("operator", update)

    def _name_pool(self, node: str) -> None:
        if self.node not in (None, node):
            raise AdapterError("Luigi has one pool of resources, so a history can have only one node")
        self.node = node

    def submit(self, task: str, resources: dict[str, int]) -> None:
        self._report(self._launch(task, resources), "PENDING")

    def bind(self, task: str, resources: dict[str, int], node: str) -> None:
        self._name_pool(node)
        worker = self._launch(task, resources)
        worker.state = "running"
        # The scheduler plans only for workers that ask for work. This one has none to be given.
        self.scheduler.get_work(worker=worker.id, current_tasks=[])
        self._report(worker, "RUNNING")

    def _launch(self, task: str, resources: dict[str, int]) -> Worker:
        worker = self.workers[task] = Worker(f"worker-{len(self.workers)}", task, resources)
        self.scheduler.add_worker(worker.id, {"workers": 1})
        return worker

    def end(self, task: str, status: str) -> None:
        worker = self.workers[task]
        worker.is_over = True
        if worker.state != "running":
            self._find_complete(worker)
            return
        worker.state = "gone"  # It exits after its report, or when `luigi.rpc` runs out of attempts.
        if self.network.trouble != "lost-news" or self.network.keeps_waiting(worker):
            self._report(worker, status)

    def misreport(self, task: str) -> None:
        if self.workers[task].state == "running" and not self.network.keeps_waiting(self.workers[task]):
            self._find_complete(self.workers[task])

    def _find_complete(self, owner: Worker) -> None:
        """Another workflow needs the task, and sees its output."""
        self.visitors += 1
        self._report(Worker(f"visitor-{self.visitors}", owner.task, owner.resources), "DONE")

    def _report(self, worker: Worker, status: str) -> None:
        self.network.send(worker, partial(self._add_task, worker, status))

    def _add_task(self, worker: Worker, status: str) -> None:
        self.scheduler.add_task(
            worker=worker.id,
            task_id=worker.task,
            status=status,
            resources=worker.resources,
            runnable=status in ("PENDING", "RUNNING"),
        )

    def restart(self) -> None:
        self.scheduler.dump()
        self.scheduler = luigi.scheduler.Scheduler(self.config, resources=dict(self.limits or {}))
        self.scheduler.load()
        for worker in self._that_are("hanging"):
            worker.state = "asking"

    def disturb(self, how: str) -> None:
        if how.endswith("-news"):
            self.network.trouble = how
        else:
            self.fates.append(how)

    def recover(self) -> None:
        was_lost = self.network.trouble == "lost-news"
        self.fates.clear()
        self.network.recover()
        for worker in self._that_are("hanging"):
            self._run(worker)
        if was_lost:
            self.clock.now += self.config.worker_disconnect_delay + 1
            for worker in self._that_are("asking") + self._that_are("running"):
                self.scheduler.ping(worker=worker.id)
            self.scheduler.prune()

    def _that_are(self, state: str) -> list[Worker]:
        return [it for it in self.workers.values() if it.state == state]

    def settle(self) -> None:
        """Idle workers ask in turn, the oldest first. A spoilt call is retried after the next event."""
        idle = [it for it in self._that_are("asking") if not self.network.keeps_waiting(it)]
        while self.is_configured and idle:
            refused = [it for it in idle if not self._ask(it)]
            # Only a task that has come and gone can have made room for those that asked before it.
            if not any(it.is_over for it in idle if it not in refused):
                return
            idle = [it for it in refused if it.state == "asking"]

    def _ask(self, worker: Worker) -> bool:
        """False if the scheduler had nothing for the worker."""
        if self.fates and self.fates[0] == "failed-call" and not worker.is_over:
            self.fates.popleft()
            return True
        task = self.scheduler.get_work(worker=worker.id, current_tasks=[])["task_id"]
        if task is None:
            if worker.is_over and not self.network.held:
                worker.state = "gone"
            return False
        if task != worker.task:
            raise Nonsense(f"{task} was handed to a worker that has only {worker.task}")
        fate = self.fates.popleft() if self.fates and self.fates[0] != "failed-call" else None
        if fate is None:
            self._run(worker)
        elif fate == "slow-call":
            worker.state = "hanging"
        elif fate == "crash":
            self.restart()
        return True

    def _run(self, worker: Worker) -> None:
        """A task that the history ended before it could start has nothing left to do."""
        worker.state = "running"
        if worker.is_over:
            self.end(worker.task, "DONE")

    def observe(self) -> dict[str, Any]:
        """A task that the scheduler takes to be running still waits if its worker does not run it."""
        running, pending = {}, list(self.scheduler.task_list("PENDING", "", limit=False))
        for task, record in self.scheduler.task_list("RUNNING", "", limit=False).items():
            if self.workers[task].state == "running":
                held = record.get("resources_running")  # Only `get_work` sets it.
                held = record["resources"] if held is None else held
                running[task] = {"node": self.node, "assignment": dict(held)}
            else:
                pending.append(task)
        return {"running": running, "pending": pending}
