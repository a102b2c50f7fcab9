"""One worker's real state machine, and the part of `Worker` that carries its messages and runs its tasks."""

from __future__ import annotations

from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from distributed import worker_state_machine as machine
from distributed.worker import Worker

if TYPE_CHECKING:
    from .cluster import Cluster

THREADS = 10_000  # More than any history has tasks, so that only resources hold a task back.
EARLIER_RUN = -2  # Dask numbers runs from 0, and keeps -1 for none.
WORKER_EVENTS = {
    "compute-task": machine.ComputeTaskEvent,
    "cancel-compute": machine.CancelComputeEvent,
    "free-keys": machine.FreeKeysEvent,
    "remove-replicas": machine.RemoveReplicasEvent,
    "remove-worker": machine.RemoveWorkerEvent,
    "steal-request": machine.StealRequestEvent,
}


class AdapterError(Exception):
    """The case, or Dask, asks for something that this wiring does not have."""


class Node:
    """To the scheduler, this object is the connection to the worker."""

    set_resources = Worker.set_resources  # Uses `state`, `scheduler` and `contact_address`.

    def __init__(self, cluster: Cluster, name: str, address: str, resources: dict[str, float]) -> None:
        self.cluster = cluster
        self.name = name
        self.contact_address = address
        self.state = machine.WorkerState(nthreads=THREADS, address=address, resources=resources)
        self.scheduler = SimpleNamespace(set_resources=self._tell_resources)
        self.is_alive = True

    def tell(self, handler: Any, *arguments: Any, **fields: Any) -> None:
        """Sent by name, so that a worker that returns is heard only after its last life has ended."""
        self.cluster.mail.to_scheduler(self.name, partial(handler, *arguments, **fields))

    async def _tell_resources(self, resources: dict[str, float], worker: str) -> None:
        self.tell(self.cluster.scheduler.handlers["set_resources"], worker=worker, resources=dict(resources))

    def _report(self, op: str, **fields: Any) -> None:
        self.tell(self.cluster.scheduler.stream_handlers[op], worker=self.contact_address, **fields)

    async def write(self, reply: dict[str, Any]) -> None:
        if reply["status"] != "OK":
            raise AdapterError(f"the scheduler turned a worker away: {reply}")

    def send(self, *messages: dict[str, Any]) -> None:
        for it in messages:
            self.cluster.mail.to_worker(self, partial(self._receive, **it), it["op"] == "compute-task")

    def _receive(self, op: str, **fields: Any) -> None:
        if op not in WORKER_EVENTS:
            raise AdapterError(f"the scheduler sent a worker {op!r}, which this shim does not carry")
        if op == "compute-task":
            fields["run_spec"] = fields["run_spec"].data  # As unpickled from the wire.
        self.handle_stimulus(WORKER_EVENTS[op](**fields))

    def handle_stimulus(self, *events: Any) -> None:
        for instruction in self.state.handle_stimulus(*events) if self.is_alive else ():
            if isinstance(instruction, machine.SendMessageToScheduler):
                self._report(**instruction.to_dict())
            elif not isinstance(instruction, machine.Execute):  # A task runs until the history ends it.
                raise AdapterError(f"a worker asked for {instruction!r}, which this shim does not do")
            elif instruction.key in self.cluster.ended:
                self.cluster.mail.at_once(partial(self.end, instruction.key))

    def runs(self, key: str) -> bool:
        return self.state.tasks.get(key) in self.state.executing

    def end(self, key: str, fails: bool = False) -> None:
        if self.runs(key):
            event = machine.ExecuteFailureEvent if fails else machine.ExecuteSuccessEvent
            run_id = self.state.tasks[key].run_id
            self.handle_stimulus(event.dummy(key, run_id=run_id, stimulus_id=self.cluster.stimulus()))

    def report_earlier_runs(self, key: str) -> None:
        """What this worker would say of two earlier runs of the key, one that failed and one that did not."""
        for event in (machine.ExecuteFailureEvent, machine.ExecuteSuccessEvent):
            past = machine.WorkerState(address=self.contact_address)
            run = {"run_id": EARLIER_RUN, "stimulus_id": self.cluster.stimulus()}
            past.handle_stimulus(machine.ComputeTaskEvent.dummy(key, **run))
            for message in past.handle_stimulus(event.dummy(key, **run)):
                self._report(**message.to_dict())
