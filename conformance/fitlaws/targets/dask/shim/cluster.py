"""Dask's `Scheduler` and its workers' state machines, joined by a queue of messages instead of sockets.

Nothing here runs on a timer or a thread, so the cluster has settled exactly when the queue is empty.
"""

from __future__ import annotations

import inspect
import itertools
from collections import deque
from types import SimpleNamespace
from typing import Any

from distributed import worker_state_machine as machine
from distributed.scheduler import Scheduler
from distributed.worker import Worker

CLIENT = "client"
THREADS = 10_000  # More than any history has tasks, so that only resources hold a task back.
MAX_MESSAGES = 100_000
WORKER_EVENTS = {
    "compute-task": machine.ComputeTaskEvent,
    "cancel-compute": machine.CancelComputeEvent,
    "free-keys": machine.FreeKeysEvent,
    "remove-replicas": machine.RemoveReplicasEvent,
    "remove-worker": machine.RemoveWorkerEvent,
}


class AdapterError(Exception):
    """The case, or Dask, asks for something that this wiring does not have."""


class Nonsense(Exception):
    """Dask did something that no answer can express."""


class SocketlessScheduler(Scheduler):  # type: ignore[misc]
    """The real scheduler, less the two methods that hold a connection open."""

    def start_http_server(self, *args: Any, **kwargs: Any) -> None:
        """There is no dashboard."""

    async def handle_worker(self, comm: Node, worker: str) -> None:
        comm.send(*self.stream_comms[worker].buffer)
        self.stream_comms[worker] = comm


class Node:
    """One worker's real state machine. To the scheduler, this object is the connection to that worker."""

    set_resources = Worker.set_resources  # Uses `state`, `scheduler` and `contact_address`.

    def __init__(self, cluster: Cluster, address: str, resources: dict[str, float]) -> None:
        self.cluster = cluster
        self.contact_address = address
        self.state = machine.WorkerState(nthreads=THREADS, address=address, resources=resources)
        self.scheduler = SimpleNamespace(set_resources=self._tell_resources)

    async def _tell_resources(self, resources: dict[str, float], worker: str) -> None:
        self.cluster.scheduler.handlers["set_resources"](worker=worker, resources=dict(resources))

    async def write(self, reply: dict[str, Any]) -> None:
        if reply["status"] != "OK":
            raise AdapterError(f"the scheduler turned a worker away: {reply}")

    def send(self, *messages: dict[str, Any]) -> None:
        self.cluster.mail.extend((self.receive, message) for message in messages)

    def receive(self, op: str, **fields: Any) -> None:
        if op not in WORKER_EVENTS:
            raise AdapterError(f"the scheduler sent a worker {op!r}, which this shim does not carry")
        if op == "compute-task":
            fields["run_spec"] = fields["run_spec"].data  # As unpickled from the wire.
        self.handle_stimulus(WORKER_EVENTS[op](**fields))

    def handle_stimulus(self, *events: Any) -> None:
        for instruction in self.state.handle_stimulus(*events):
            if isinstance(instruction, machine.SendMessageToScheduler):
                self.cluster.mail.append((self._tell_scheduler, instruction.to_dict()))
            elif not isinstance(instruction, machine.Execute):  # A task runs until the history ends it.
                raise AdapterError(f"a worker asked for {instruction!r}, which this shim does not do")

    def _tell_scheduler(self, op: str, **fields: Any) -> None:
        self.cluster.scheduler.stream_handlers[op](worker=self.contact_address, **fields)


class Cluster:
    """Must be created, used and closed inside one running event loop."""

    def __init__(self, scratch: str) -> None:
        # No extensions: work stealing runs on a timer, and promises nothing.
        self.scheduler = SocketlessScheduler(extensions={}, local_directory=scratch, needs_workdir=False)
        self.nodes: dict[str, Node] = {}
        self.mail: deque[tuple[Any, dict[str, Any]]] = deque()
        self.clock = itertools.count(1)

    def stimulus(self) -> str:
        return f"event-{next(self.clock)}"

    async def set_node(self, name: str, resources: dict[str, float]) -> None:
        if name in self.nodes:
            # No call removes a resource, so one that is gone is set to 0.
            node = self.nodes[name]
            await node.set_resources(**{**dict.fromkeys(node.state.total_resources, 0), **resources})
            return
        address = f"tcp://127.0.0.1:{next(self.clock)}"  # Only ever a key in the scheduler's tables.
        self.nodes[name] = Node(self, address, resources)
        await self.scheduler.add_worker(
            self.nodes[name],
            address=address,
            name=address,
            server_id=address,
            status="running",
            nthreads=THREADS,
            resources=resources,
            now=0,
            memory_limit=0,
            metrics=idle_metrics(),
            services={},
            local_directory="",
            versions={},
            nanny=None,
            extra={},
            stimulus_id=self.stimulus(),
        )

    async def remove_node(self, name: str) -> None:
        if node := self.nodes.pop(name, None):
            remove = self.scheduler.remove_worker
            orderly = known_to(remove, expected=True, safe=True)
            await remove(node.contact_address, close=False, stimulus_id=self.stimulus(), **orderly)

    def submit(self, key: str, resources: dict[str, float]) -> None:
        """The second half of `update_graph`. The first unpickles the graph on another thread."""
        create = self.scheduler._create_taskstate_from_graph
        create(
            dsk={key: machine.ComputeTaskEvent.dummy(key, stimulus_id="").run_spec},
            keys={key},
            ordered={key: 0},
            client=CLIENT,
            annotations_by_type={"resources": {key: resources}},
            global_annotations=None,
            start=next(self.clock),
            submitting_task=None,
            stimulus_id=self.stimulus(),
            **known_to(create, dependencies={key: set()}, span_metadata={"collections": []}),
        )

    def finish(self, key: str) -> None:
        """The function returns, if it is running. Then the client drops its future, which also cancels."""
        for node in self.nodes.values():
            task = node.state.tasks.get(key)
            if task in node.state.executing:
                done = machine.ExecuteSuccessEvent.dummy(key, run_id=task.run_id, stimulus_id=self.stimulus())
                node.handle_stimulus(done)
        self.settle()
        self.scheduler.client_releases_keys(keys=[key], client=CLIENT, stimulus_id=self.stimulus())

    def settle(self) -> None:
        for _ in range(MAX_MESSAGES):
            if not self.mail:
                return
            deliver, message = self.mail.popleft()
            deliver(**message)
        raise Nonsense(f"Dask had not settled after {MAX_MESSAGES} messages")

    def observe(self) -> dict[str, Any]:
        running: dict[str, Any] = {}
        pending = [key for key, task in self.scheduler.tasks.items() if task.state in ("no-worker", "queued")]
        for name, node in self.nodes.items():
            for key, task in node.state.tasks.items():
                if task in node.state.executing:
                    if key in running:
                        raise Nonsense(f"{key} runs on both {running[key]['node']} and {name}")
                    running[key] = {"node": name, "assignment": dict(task.resource_restrictions)}
                elif task.state in ("ready", "constrained"):
                    pending.append(key)
        return {"running": running, "pending": pending}

    async def close(self) -> None:
        """The scheduler was never started, so it has only its delayed clean-up calls to cancel."""
        await self.scheduler._ongoing_background_tasks.stop()


def known_to(method: Any, **arguments: Any) -> dict[str, Any]:
    """Those of `arguments` that `method` takes in this release."""
    parameters = inspect.signature(method).parameters
    return {name: value for name, value in arguments.items() if name in parameters}


def idle_metrics() -> dict[str, Any]:
    """What the scheduler reads from a worker's first heartbeat."""
    return {
        "bandwidth": {"total": 100_000_000, "workers": {}, "types": {}},
        "digests_total_since_heartbeat": {},
        "managed_bytes": 0,
        "memory": 0,
        "spilled_bytes": {"memory": 0, "disk": 0},
    }
